package deploy

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestChanges(t *testing.T) {
	const (
		service = `{"ID": "j", "TaskGroups": [{"Name": "g", "Count": 2, "Scaling": {"Min": 1, "Max": 9}}]}`
		batch   = `{"ID": "j", "Type": "batch", "TaskGroups": [{"Name": "g", "Count": 2}]}`
	)
	key := stored.Key{ID: "j", Namespace: "default", Region: "global"}
	read := func(text string) *diff.Reading {
		result, err := diff.Read(spec.Input{Text: text, JSON: true}, spec.Basis{})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	for name, c := range map[string]struct {
		text, old, edited string
		arrange           func(in *Inputs, to *stored.Key)
		want              string
	}{
		"nothing": {service, "", "", func(*Inputs, *stored.Key) {}, ""},
		"a preserved count and new bounds": {service, "9", "5", func(in *Inputs, _ *stored.Key) {
			in.Preserve.Counts, in.Prior.Record.Seen.Counts["g"] = true, 7
		}, "group[g].scaling.max: 9 -> 5; group[g].count: 7 -> 5; group[g]: updates in place"},
		"a move": {service, "", "", func(in *Inputs, to *stored.Key) {
			in.StopOld, to.Namespace = true, "team"
		}, "namespace: default -> team; group[g]: replaces allocations"},
		"a move that leaves the old job": {service, "", "", func(_ *Inputs, to *stored.Key) {
			to.Region = "west"
		}, "region: global -> west; job: a second job starts, and the old one keeps running outside Terraform; group[g]: starts allocations"},
		"a missing job": {service, "", "", func(in *Inputs, _ *stored.Key) {
			in.Prior.Record.Seen = record.LastSeen{Missing: true}
		}, "job: not found in Nomad, so it is registered again; group[g]: starts allocations"},
		"a job that has run once": {batch, "", "", func(in *Inputs, _ *stored.Key) {
			in.RunOnce, in.Prior.Record.Seen = true, record.LastSeen{Missing: true}
		}, ""},
		"a rerun": {batch, "", "", func(in *Inputs, _ *stored.Key) {
			in.RerunIfDead, in.Prior.Finished = true, true
		}, "job: has ended, and rerun_if_dead runs it again"},
		"a restart": {
			service, "", "", func(in *Inputs, _ *stored.Key) { in.Edited.Triggers = true },
			"restart_triggers: changed; group[g]: replaces allocations",
		},
		"a restart of a job that has run once": {batch, "", "", func(in *Inputs, _ *stored.Key) {
			in.Edited.Triggers, in.RunOnce, in.Prior.Record.Seen = true, true, record.LastSeen{Missing: true}
		}, "restart_triggers: changed; job: not found in Nomad, so it is registered again; group[g]: starts allocations"},
		"a batch job that still runs": {
			batch, "2", "3", func(*Inputs, *stored.Key) {},
			"group[g].count: 2 -> 3; group[g]: keeps running allocations, and runs completed ones again",
		},
		"a failed rollout": {service, "", "", func(in *Inputs, _ *stored.Key) {
			in.Prior.Record.Run.Outcome = record.Open
		}, "rollout: did not succeed last time, so apply waits for it or deploys again; group[g]: may replace allocations"},
		"a failed rollout that was reverted, and is undone": {service, "", "", func(in *Inputs, _ *stored.Key) {
			remembered := &in.Prior.Record
			remembered.Run.Outcome, remembered.RevertedTo = record.Open, new(uint64(0))
			remembered.Edits = []stored.Edit{{Field: "Priority", Verb: "changed"}}
		}, "job: was reverted in Nomad, and this undoes that rollback; priority: changed outside Terraform, which is undone; " +
			"group[g]: updates in place"},
		"triggers that are not known": {service, "", "", func(in *Inputs, _ *stored.Key) {
			in.Edited.Triggers, in.Triggers = true, map[string]*string{"secret": nil}
		}, "restart_triggers: may have changed; group[g]: may replace allocations"},
		"an ID that is not known": {
			service, "", "", func(in *Inputs, to *stored.Key) { in.Unknown.Any, to.ID = true, "" },
			"id: may have changed; group[g]: may replace allocations",
		},
		"a promotion": {service, "", "", func(in *Inputs, _ *stored.Key) {
			in.Wait, in.Goal.Canaries = true, rollout.CanariesPromote
		}, "rollout: healthy canaries are promoted; group[g]: may replace allocations"},
		"a stop": {
			service, `"ID"`, `"Stop": true, "ID"`, func(*Inputs, *stored.Key) {}, "stop: false -> true; group[g]: stops allocations",
		},
		"a former secret": {service, "9", "5", func(in *Inputs, _ *stored.Key) {
			in.Prior.Record.Source.Secret, in.Spec.ShowValues = true, true
		}, "group[g].scaling.max: changed; group[g]: updates in place"},
	} {
		in, to := Inputs{Spec: &spec.Spec{}, Prior: &Prior{State: State{Key: key}}}, key
		in.Prior.Record.Seen.Counts = stored.Counts{"g": 2}
		c.arrange(&in, &to)
		readings := Readings{read(c.text), read(strings.Replace(c.text, c.old, c.edited, 1))}
		if got := strings.Join(in.changes(to, readings), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
