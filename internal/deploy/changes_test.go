package deploy

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/reading"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
)

func TestRequest_Changes(t *testing.T) {
	const (
		service = `{"ID": "j", "TaskGroups": [{"Name": "g", "Count": 2, "Scaling": {"Min": 1, "Max": 9}}]}`
		batch   = `{"ID": "j", "Type": "batch", "TaskGroups": [{"Name": "g", "Count": 2}]}`
	)
	key := job.Key{ID: "j", Namespace: "default", Region: "global"}
	read := func(text string) *reading.Reading {
		result, err := reading.Read(jobspec.Input{Text: text, JSON: true}, jobspec.Basis{})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	for name, c := range map[string]struct {
		text, old, edited string
		arrange           func(r *Request, to *job.Key)
		want              string
	}{
		"nothing": {service, "", "", func(*Request, *job.Key) {}, ""},
		"a preserved count and new bounds": {service, "9", "5", func(r *Request, _ *job.Key) {
			r.Preserve.Counts, r.Prior.Record.Seen.Counts["g"] = true, 7
		}, "group[g].scaling.max: 9 -> 5; group[g].count: 7 -> 5; group[g]: updates in place"},
		"a move": {service, "", "", func(r *Request, to *job.Key) {
			r.StopOld, to.Namespace = true, "team"
		}, "namespace: default -> team; group[g]: replaces allocations"},
		"a move that leaves the old job": {service, "", "", func(_ *Request, to *job.Key) {
			to.Region = "west"
		}, "region: global -> west; group[g]: starts allocations"},
		"a missing job": {service, "", "", func(r *Request, _ *job.Key) {
			r.Prior.Record.Seen = LastSeen{Missing: true}
		}, "job: not found in Nomad, so it is registered again; group[g]: starts allocations"},
		"a job that has run once": {batch, "", "", func(r *Request, _ *job.Key) {
			r.RunOnce, r.Prior.Record.Seen = true, LastSeen{Missing: true}
		}, ""},
		"a rerun": {batch, "", "", func(r *Request, _ *job.Key) {
			r.RerunIfDead, r.Prior.Finished = true, true
		}, "job: has ended, and rerun_if_dead runs it again"},
		"a restart": {service, "", "", func(r *Request, _ *job.Key) { r.Restart = true }, "restart_triggers: changed; group[g]: replaces allocations"},
		"a restart of a job that has run once": {batch, "", "", func(r *Request, _ *job.Key) {
			r.Restart, r.RunOnce, r.Prior.Record.Seen = true, true, LastSeen{Missing: true}
		}, "restart_triggers: changed; job: not found in Nomad, so it is registered again; group[g]: starts allocations"},
		"a batch job that still runs": {batch, "2", "3", func(*Request, *job.Key) {}, "group[g].count: 2 -> 3; group[g]: may replace allocations"},
		"a failed rollout": {service, "", "", func(r *Request, _ *job.Key) {
			r.Prior.Record.Unfinished = true
		}, "rollout: the last one did not succeed, so it is followed up or tried again; group[g]: may replace allocations"},
		"a promotion": {service, "", "", func(r *Request, _ *job.Key) {
			r.Wait, r.Goal.Canaries = true, rollout.CanariesPromote
		}, "rollout: healthy canaries are promoted; group[g]: may replace allocations"},
		"a stop": {service, `"ID"`, `"Stop": true, "ID"`, func(*Request, *job.Key) {}, "stop: false -> true; group[g]: stops allocations"},
		"a former secret": {service, "9", "5", func(r *Request, _ *job.Key) {
			r.Prior.Record.Source.Secret, r.Spec.ShowValues = true, true
		}, "group[g].scaling.max: changed; group[g]: updates in place"},
	} {
		r, to := Request{Spec: &jobspec.Spec{}, Prior: &Prior{Key: key, Record: Record{Seen: LastSeen{Counts: job.Counts{"g": 2}}}}}, key
		c.arrange(&r, &to)
		if got := strings.Join(r.Changes(to, read(c.text), read(strings.Replace(c.text, c.old, c.edited, 1))), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
