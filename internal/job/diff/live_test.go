package diff

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestReport_StartsFromTheLiveJob(t *testing.T) {
	const undone = " outside Terraform, which is undone"
	inServer := func(field, key, verb string) stored.Edit {
		return stored.Edit{Group: "api", Task: "server", Field: field, Key: key, Verb: verb}
	}
	image, resources := inServer("Config", "image", "changed"), inServer("Resources", "", "changed")
	sidecar := []string{"# group", "task \"side\" {\ndriver = \"docker\"\n}"}
	lastTask := []string{"128 }\n    }", "128 }\n}\n" + sidecar[1]}
	updates := []stored.Edit{
		{Field: "Update", Verb: "changed"},
		{Group: "api", Field: "Update", Verb: "changed"},
		{Group: "cache", Field: "Update", Verb: "changed"},
	}
	// The live job is the sample. Applied and wanted are edits of it.
	for name, c := range map[string]struct {
		applied, wanted []string
		drift           []stored.Edit
		secret          bool
		want            []string
	}{
		"a rollback": {applied: []string{"1.4", "1.5"}, drift: []stored.Edit{image}},
		"a fix": {
			applied: []string{"1.4", "1.5"}, wanted: []string{"1.4", "1.6"}, drift: []stored.Edit{image},
			want: []string{server + "config.image: api:1.4 -> api:1.6", replaces},
		},
		"a fix within a block": {
			applied: []string{"128", "1"}, wanted: []string{"128", "256"}, drift: []stored.Edit{resources},
			want: []string{server + "resources.memory: 128 -> 256", replaces},
		},
		"half a rollback": {
			applied: []string{"1.4", "1.5", "128", "1"}, wanted: []string{"128", "1"}, drift: []stored.Edit{image, resources},
			want: []string{server + "resources.memory: 128 -> 1", replaces},
		},
		"a rollback beside another edit": {
			applied: []string{"1.4", "1.5"}, wanted: []string{"max = 9", "max = 8"}, drift: []stored.Edit{image},
			want: []string{"group[cache].scaling.max: 9 -> 8", "group[cache]: updates in place"},
		},
		"a rollback of meta": {
			applied: []string{`meta { owner = "ann" }`, ""}, drift: []stored.Edit{{Field: "Meta", Key: "owner", Verb: "added"}},
		},
		"a rollback of a new task": {applied: sidecar, drift: []stored.Edit{{Group: "api", Task: "side", Verb: "removed"}}},
		"a task that stays in the jobspec": {
			applied: append([]string{"1.4", "1.5"}, lastTask...), wanted: lastTask,
			drift: []stored.Edit{image, {Group: "api", Task: "side", Verb: "removed"}},
			want:  []string{"group[api].task[side]: removed" + undone, replaces},
		},
		"a rollback of a group's name": {
			applied: []string{`group "api"`, `group "web"`},
			drift:   []stored.Edit{{Group: "api", Verb: "added"}, {Group: "web", Verb: "removed"}},
		},
		"a rollback of an inherited block": {applied: []string{"max_parallel = 2", "max_parallel = 3"}, drift: updates},
		"a fix of an inherited block": {
			applied: []string{"max_parallel = 2", "max_parallel = 3"}, wanted: []string{"max_parallel = 2", "max_parallel = 4"},
			drift: updates,
			want: []string{
				"group[api].update.max_parallel: 2 -> 4", inPlace,
				"group[cache].update.max_parallel: 2 -> 4", "group[cache]: updates in place",
			},
		},
		"a rollback of what implies a constraint": {
			applied: []string{"# task", "vault {}"},
			drift:   []stored.Edit{inServer("Vault", "", "removed"), {Group: "api", Field: "Constraints", Verb: "changed"}},
		},
		"the removal of a task that has drifted": {
			applied: []string{"1.4", "1.5"}, wanted: []string{`task "server"`, `task "web"`}, drift: []stored.Edit{image},
			want: []string{"group[api].task[web]: added", "group[api].task[server]: removed", replaces},
		},
		"a field that Nomad could have added too": {
			applied: []string{"# task", "vault {}\nidentity { env = true }"},
			wanted:  []string{"# task", "vault {}\nidentity { name = \"vault_default\" }"},
			drift:   []stored.Edit{inServer("Identity", "", "changed"), inServer("Identities", "", "changed")},
			want:    []string{server + "identity: may have changed", mayBe},
		},
		"a rollback of a secret job": {applied: []string{"128", "1"}, drift: []stored.Edit{resources}, secret: true},
		"a fix of a secret job": {
			applied: []string{"128", "1"}, wanted: []string{"128", "256"}, drift: []stored.Edit{resources}, secret: true,
			want: []string{server + "resources: changed", replaces},
		},
	} {
		t.Run(name, func(t *testing.T) {
			comparison := Comparison{
				Before: readText(t, edited(t, sample, c.applied...)), After: readText(t, edited(t, sample, c.wanted...)),
				Drift: c.drift, Live: readText(t, sample).note(c.drift, public, c.secret, true), Values: public, SinceNomad111: true,
			}
			wantLines(t, comparison.Report().Lines(), c.want...)
		})
	}
}

func TestNoteLive_KeepsNoSecret(t *testing.T) {
	task := []stored.Edit{{Group: "api", Task: "server", Verb: "added"}}
	for name, c := range map[string]struct {
		values     Visibility
		secret     bool
		has, lacks string
	}{
		"by default":        {public, false, "api:1.4", "db://"},
		"under show_values": {Visibility{Level: AllValues}, false, "DB_URL", "db://"},
		"a chosen field":    {public.Choosing([]string{"env.DB_URL"}), false, "db://", "p1"},
		"a secret job":      {public.Choosing([]string{"env.DB_URL"}), true, "server", "DB_URL"},
	} {
		if note := string(readText(t, sample).note(task, c.values, c.secret, true)); !strings.Contains(note, c.has) ||
			strings.Contains(note, `"`+c.lacks) {
			t.Errorf("%s: the note must have %q, and not %q: %s", name, c.has, c.lacks, note)
		}
	}
}
