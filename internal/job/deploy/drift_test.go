package deploy

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestDriftOf(t *testing.T) {
	service, batch := sample{count: 2}, sample{kind: "batch"}
	byDefault := Settings{OnceByDefault: true}
	unfinished := func(r *record.OfJob) { r.Run.Outcome = record.Open }
	for name, c := range map[string]struct {
		was      sample
		live     *sample
		settings Settings
		record   func(*record.OfJob)
		want     string
	}{
		"as applied":        {was: service, live: &service},
		"purged":            {was: service, want: "job: not found in Nomad"},
		"stopped":           {was: service, live: &sample{count: 2, stopped: true}, want: "job: stopped"},
		"edited":            {was: service, live: &sample{count: 2, rev: "x"}, want: "Meta.rev: changed"},
		"scaled":            {was: service, live: &sample{count: 5}, want: "group[g].Count: changed"},
		"scaled, preserved": {was: service, live: &sample{count: 5}, settings: Settings{Preserve: stored.Preserve{Counts: true}}},
		"scaled by a block": {was: sample{count: 2, most: 9}, live: &sample{count: 5, most: 9}},
		"reverted": {
			was: service, live: &sample{count: 2, rev: "x"}, record: func(r *record.OfJob) { r.RevertedTo = new(uint64(3)) },
			want: "job: reverted to version 3; Meta.rev: changed",
		},
		"a restart that was undone": {
			was: service, live: &service, record: func(r *record.OfJob) { r.Restarted = 2; r.See(service.job(), stored.Preserve{}) },
			want: "job: reverted to before its last restart",
		},
		"meant to be stopped, and gone": {was: service, record: func(r *record.OfJob) { r.Stopped = true }},
		"meant to be stopped, and started": {
			was: service, live: &service, record: func(r *record.OfJob) { r.Stopped = true }, want: "job: started",
		},
		"a failed rollout": {
			was: service, live: &service, record: unfinished, want: "rollout: the last one did not succeed",
		},
		"an old job that still runs": {
			was: service, live: &service,
			record: func(r *record.OfJob) { r.Leftovers = []record.Leftover{record.LeftoverOf(sample{id: "old"}.job())} },
			want:   `job "old" in namespace "default": replaced, but not stopped yet`,
		},

		"a batch job, collected": {was: batch, settings: byDefault},
		"a batch job, stopped":   {was: batch, live: &sample{kind: "batch", stopped: true}, settings: byDefault},
		"a batch job on another cluster": {
			was: batch, settings: byDefault, record: func(r *record.OfJob) { r.Run.Site = record.OtherCluster },
			want: "job: not found in Nomad",
		},
		"run_once on another cluster": {
			was: batch, settings: Settings{RunOnce: true}, record: func(r *record.OfJob) { r.Run.Site = record.OtherCluster },
		},
		"run_once = false, and collected": {was: batch, want: "job: not found in Nomad"},
		"collected before it was seen to end": {
			was: batch, settings: byDefault, record: unfinished, want: "job: not found in Nomad; rollout: the last one did not succeed",
		},
		"rerun_if_dead": {
			was: batch, live: &sample{kind: "batch", status: stored.StatusDead}, settings: Settings{RerunIfDead: true},
			want: "job: finished, and rerun_if_dead is set",
		},
	} {
		remembered := c.was.applied(c.settings).Record
		if c.record != nil {
			c.record(&remembered)
		}
		drift := driftOf(&remembered, found(c.live).Job, c.settings)
		if got := strings.Join(drift.Lines(), "; "); got != c.want || drift.Any() != (c.want != "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
