package roster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// MarkKey is the key of meta by which a node shows that a resource holds it. Under create_before_destroy, Terraform tells
// a create nothing of the resource that it replaces, so only the node itself can. The prefix keeps it out of the node's class.
const MarkKey = "unique.terraform.owner"

// MarkOf goes by the argument machine if that is set, so that a create that was cut off finds its node again.
func MarkOf(machine, holderID string) string {
	if machine == "" {
		return "resource-" + holderID
	}
	return fmt.Sprintf("machine-%.8x", sha256.Sum256([]byte(machine)))
}

// CheckKey gives an error that continues the argument's name.
func CheckKey(key string) error {
	if key == MarkKey {
		return fmt.Errorf("has the key %q, which the provider writes itself; choose another", key)
	}
	for part := range strings.SplitSeq(key, ".") {
		if !hclsyntax.ValidIdentifier(part) {
			return fmt.Errorf("has the key %q, which Nomad refuses; use letters, digits, - and _, and begin each part with a letter", key)
		}
	}
	return nil
}

// clientMeta is what a client itself says. The servers learn of a change some seconds later.
type clientMeta struct {
	// Meta is what holds, and Static what the agent's configuration says.
	Meta, Static map[string]string
}

// A patch has nil for each key that is to be absent.
type patch map[string]*string

// target is what the node has once the wanted keys are set and the dropped ones are given back.
// A null would hide a static value too, so that is written in its place.
func (m clientMeta) target(wanted map[string]string, dropped []string) patch {
	target := patch{}
	for _, key := range dropped {
		target[key] = nil
		if static, ok := m.Static[key]; ok {
			target[key] = &static
		}
	}
	for key, value := range wanted {
		target[key] = &value
	}
	return target
}

// missingFrom is the part of the patch that the meta does not show.
func (p patch) missingFrom(meta map[string]string) patch {
	missing := maps.Clone(p)
	maps.DeleteFunc(missing, func(key string, wanted *string) bool {
		value, present := meta[key]
		return wanted == nil && !present || wanted != nil && present && *wanted == value
	})
	return missing
}

func (p patch) keys() string { return strings.Join(slices.Sorted(maps.Keys(p)), ", ") }

// errSilent means that the servers could not get an answer from the node's client.
var errSilent = errors.New("its client does not answer")

var metaShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"Static":`) })

// askClient writes the patch, or only reads if that is empty. It tries once: a silent client is no outage of the cluster.
func askClient(ctx context.Context, client cluster.Client, id string, write patch) (clientMeta, error) {
	request := cluster.Request{
		Path: "/v1/client/metadata", Query: url.Values{"node_id": {id}}, Needs: needsRead,
		Shape: metaShape(), Optional: true, BareNotFound: true,
	}
	if len(write) > 0 {
		request.Method, request.Needs, request.Repeat = http.MethodPost, NeedsWrite, cluster.Freely
		request.Body = struct{ Meta patch }{write}
	}
	meta, err := cluster.Call[clientMeta](ctx, client, request)
	rejected, isRejected := errors.AsType[*cluster.RejectedError](err)
	onTheWay := isRejected && rejected.Status == http.StatusInternalServerError
	if onTheWay || cluster.IsUnavailable(err) || errors.Is(err, cluster.ErrBareNotFound) {
		return meta, fmt.Errorf("%w (%s)", errSilent, err.Error())
	}
	return meta, err
}

// Answers reports whether the node's client does.
func Answers(ctx context.Context, client cluster.Client, id string) (bool, error) {
	_, err := askClient(ctx, client, id, nil)
	if errors.Is(err, errSilent) {
		return false, nil
	}
	return err == nil, err
}
