package devnomad

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
)

// The provider has its own idea of what matters in a job. This one is kept apart, so that it can check the other.
var bookkeeping = regexp.MustCompile(`^\.(Status|Stable|Version|SubmitTime|NomadTokenID|(Create|Modify|JobModify)Index)$|` +
	`\.Scaling(Policies\[\d+\])?\.(ID|CreateIndex|ModifyIndex)$`)

// Differences gives both values for each path at which two stored jobs differ.
func Differences(a, b json.RawMessage) map[string][2]string {
	values := map[string][2]string{}
	for side, job := range []json.RawMessage{a, b} {
		flatten("", job, func(path, value string) {
			pair := values[path]
			pair[side] = value
			values[path] = pair
		})
	}
	for path, pair := range values {
		if pair[0] == pair[1] || bookkeeping.MatchString(path) {
			delete(values, path)
		}
	}
	return values
}

func flatten(path string, value json.RawMessage, visit func(path, value string)) {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	value = bytes.TrimSpace(value)
	switch {
	case json.Unmarshal(value, &members) == nil && len(members) > 0:
		for name, member := range members {
			flatten(path+"."+name, member, visit)
		}
	case json.Unmarshal(value, &elements) == nil && len(elements) > 0:
		for i, element := range elements {
			flatten(fmt.Sprintf("%s[%d]", path, i), element, visit)
		}
	default:
		visit(path, string(value))
	}
}
