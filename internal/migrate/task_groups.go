package migrate

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const (
	groupsAttribute = "task_groups"
	// parkingAttribute is a text that each refresh sets anew.
	parkingAttribute = "replacement_warning"
)

var null = json.RawMessage("null")

// upgradeGroups is for a job of the official provider, or of a release that copied all of its meta into task_groups.
//
// Release 7 had Terraform mark that meta as sensitive. Terraform keeps such a mark for as long as the path exists, and plans an
// update while the schema lacks it. So the groups are parked in another attribute, from where the next call takes them back.
// Release 6 has no such marks, but nothing that a provider sees tells its state from that of release 7.
func upgradeGroups(job attributes) {
	groups := valueOf[[]attributes](job, groupsAttribute)
	if len(groups) == 0 {
		return
	}
	if !valueOf[bool](job, "show_values") {
		job[groupsAttribute] = encode(withoutMeta(groups))
	}
	if job.has(parkingAttribute) {
		job[parkingAttribute], job[groupsAttribute] = encode(string(job[groupsAttribute])), null
	}
}

func withoutMeta(owners []attributes) []attributes {
	for _, owner := range owners {
		if owner.has("meta") {
			owner["meta"] = null
		}
		if owner.has("task") {
			owner["task"] = encode(withoutMeta(valueOf[[]attributes](owner, "task")))
		}
	}
	return owners
}

// HasParkedGroups reports whether a job's attributes have to go through UnparkGroups.
func HasParkedGroups(job tfvalue.Members) bool {
	return strings.HasPrefix(tfvalue.StringOf(job[parkingAttribute]), "[")
}

// UnparkGroups ends what upgradeGroups has begun.
func UnparkGroups(job tfvalue.Members, warning string) (err error) {
	if !HasParkedGroups(job) {
		return nil
	}
	parked := tfprotov6.RawState{JSON: []byte(tfvalue.StringOf(job[parkingAttribute]))}
	job[parkingAttribute] = tftypes.NewValue(tftypes.String, warning)
	job[groupsAttribute], err = parked.Unmarshal(job[groupsAttribute].Type())
	return err
}
