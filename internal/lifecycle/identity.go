package lifecycle

import (
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// SplitNamespace reads NAME or NAME@NAMESPACE. A name may hold an @, but a namespace cannot.
func SplitNamespace(id string) (name, namespace string, err error) {
	name, namespace = id, api.DefaultNamespace
	if at := strings.LastIndex(id, "@"); at >= 0 {
		name, namespace = id[:at], id[at+1:]
	}
	if name == "" || namespace == "" {
		return "", "", fmt.Errorf("the import ID %q is incomplete; write NAME or NAME@NAMESPACE", id)
	}
	return name, namespace, nil
}
