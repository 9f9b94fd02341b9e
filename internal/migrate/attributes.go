package migrate

import (
	"cmp"
	"encoding/json"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// attributes are those of a resource or a block, as the state file has them.
type attributes map[string]json.RawMessage

// A repair corrects the official provider's state of one type.
type repair struct {
	// ours is an attribute that every release of this provider sets, and the official one lacks.
	ours  string
	apply func(attributes)
}

var repairs = map[string]repair{
	"nomad_job":                              {"drift", spellOutVars},
	"nomad_variable":                         {"modify_index", trimVariableID},
	"nomad_csi_volume":                       {"modify_index", unround("capacity_min", "capacity_max")},
	"nomad_csi_volume_registration":          {"modify_index", unround("capacity_min", "capacity_max")},
	"nomad_dynamic_host_volume":              {"modify_index", unround("capacity_min", "capacity_max")},
	"nomad_dynamic_host_volume_registration": {"modify_index", unround("capacity")},
}

// Request gives an upgrade whose state has been corrected, for the framework to drop what the schema lacks.
func Request(req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateRequest {
	if req.RawState == nil || req.RawState.JSON == nil {
		return req
	}
	corrected := *req
	corrected.RawState = &tfprotov6.RawState{JSON: repaired(req.TypeName, req.RawState.JSON)}
	return &corrected
}

// repaired corrects the JSON of a state. What cannot be read stays as it is, for the framework to report.
func repaired(typeName string, state []byte) []byte {
	repair, needed := repairs[typeName]
	var all attributes
	if !needed || json.Unmarshal(state, &all) != nil || all == nil {
		return state
	}
	if !all.has(repair.ours) {
		repair.apply(all)
	}
	if isBeforeFormat8 := all["preserve_fields"] == nil; typeName == "nomad_job" && isBeforeFormat8 {
		upgradeGroups(all)
	}
	return encode(all)
}

// spellOutVars is for the null that stands for vars = {}.
// A plan may keep an empty map where the argument is omitted, but no null where it is set.
func spellOutVars(job attributes) {
	blocks := valueOf[[]attributes](job, "hcl2")
	if len(blocks) == 1 && blocks[0] != nil && !blocks[0].has("vars") {
		blocks[0]["vars"] = json.RawMessage("{}")
		job["hcl2"] = encode(blocks)
	}
}

// trimVariableID makes the id say where the variable is. The official provider trims the path that it sends, but not always the id.
//
// Release 0 trimmed neither, and so stored "a/" beside "a". Its id is true, and stays: no migration can move a variable in Nomad.
// The generic resource warns of an object that is not where its arguments say, and moves it at its next change.
func trimVariableID(variable attributes) {
	path := store.TrimVariablePath(valueOf[string](variable, "path"))
	variable["id"] = encode(path + "@" + cmp.Or(valueOf[string](variable, "namespace"), api.DefaultNamespace))
}

// unround undoes the rounding that stores "10GB" as "9.3 GiB", by the exact number that stands beside each size.
func unround(sizes ...string) func(attributes) {
	return func(volume attributes) {
		for _, name := range sizes {
			text, exact := valueOf[string](volume, name), store.Size(valueOf[uint64](volume, name+"_bytes"))
			parsed, _ := store.ParseSize(text) // What cannot be parsed is not the rounded text either.
			if exact > 0 && parsed != exact && text == exact.Rounded() {
				volume[name] = encode(exact.String())
			}
		}
	}
}

func (a attributes) has(name string) bool { return a[name] != nil && string(a[name]) != "null" }

// valueOf gives the zero value for an attribute that is missing, null, or of another type.
func valueOf[T any](all attributes, name string) (value T) {
	_ = json.Unmarshal(all[name], &value)
	return value
}

func encode[T any](value T) []byte {
	data, _ := json.Marshal(value) // It came from JSON.
	return data
}
