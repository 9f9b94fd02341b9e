package migrate

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const (
	groupsAttribute = "task_groups"
	// parkingAttribute is a text that each refresh sets anew.
	parkingAttribute = "replacement_warning"
)

// upgradeGroups is for a job of the official provider, or of a release that copied all of its meta into task_groups.
//
// Release 7 had Terraform mark that meta as sensitive. Terraform keeps such a mark for as long as the path exists, and plans an
// update while the schema lacks it. So the groups are parked in another attribute, from where the next call takes them back.
// A provider does not see the marks, so the state of release 6, which has none, takes the same way.
func upgradeGroups(job attributes) {
	groups := valueOf[[]attributes](job, groupsAttribute)
	if len(groups) == 0 {
		return
	}
	shown := stored.ShownMeta{All: valueOf[bool](job, "show_values"), Fields: valueOf[stored.Patterns](job, "shown_fields")}
	for _, group := range groups {
		name, tasks := valueOf[string](group, "name"), valueOf[[]attributes](group, "task")
		narrowMeta(group, shown, stored.MetaPath(name, ""))
		for _, task := range tasks {
			narrowMeta(task, shown, stored.MetaPath(name, valueOf[string](task, "name")))
		}
		if tasks != nil {
			group["task"] = encode(tasks)
		}
	}
	job[groupsAttribute] = encode(groups)
	if job.has(parkingAttribute) {
		job[parkingAttribute], job[groupsAttribute] = encode(string(job[groupsAttribute])), json.RawMessage("null")
	}
}

func narrowMeta(owner attributes, shown stored.ShownMeta, path stored.Path) {
	if owner.has("meta") {
		owner["meta"] = encode(shown.Of(path, valueOf[map[string]string](owner, "meta")))
	}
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
