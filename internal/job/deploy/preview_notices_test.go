package deploy

import (
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// created has the names of things, and "nodes".
type created []string

func (c created) Thing(name string) bool { return slices.Contains(c, name) }
func (c created) Nodes() bool            { return c.Thing("nodes") }

func (c created) Volume(kind, namespace, name string) bool {
	return c.Thing(kind + " " + namespace + "/" + name)
}

func TestDryRunNotices(t *testing.T) {
	const (
		absent   = "The job needs something that does not exist yet"
		unplaced = "Nomad cannot place all of the job now"
		remark   = "Nomad warns about the job"
	)
	noNode := stored.DryRun{Unplaced: map[string]*api.AllocationMetric{"g": {}}}
	noRoom := stored.DryRun{Unplaced: map[string]*api.AllocationMetric{"g": {NodesExhausted: 1}}}
	noPool := stored.DryRun{Absent: []string{`node pool "gpu"`}}
	mounts := func(kind string) func(*stored.Job) {
		return func(j *stored.Job) {
			j.TaskGroups[0].Volumes = map[string]stored.Volume{"v": {Type: kind, Source: "db"}}
		}
	}
	periodic := func(j *stored.Job) { j.Periodic = &stored.Periodic{} }
	for name, c := range map[string]struct {
		dryRun  stored.DryRun
		edit    func(*stored.Job)
		creates created
		want    string
	}{
		"a missing pool":            {dryRun: noPool, creates: created{`node pool "cpu"`}, want: absent},
		"a pool that is to come":    {dryRun: noPool, creates: noPool.Absent},
		"no node":                   {dryRun: noNode, want: unplaced},
		"a node that is to come":    {dryRun: noNode, creates: created{"nodes"}},
		"no room, beside new nodes": {dryRun: noRoom, creates: created{"nodes"}, want: unplaced},
		"a periodic job":            {dryRun: noNode, edit: periodic},
		"a parameterized job":       {dryRun: noNode, edit: func(j *stored.Job) { j.ParameterizedJob = &struct{}{} }},
		"a host volume to come":     {dryRun: noNode, edit: mounts("host"), creates: created{"host default/db"}},
		"CSI volumes to come":       {dryRun: noNode, edit: mounts("csi"), creates: created{"csi default/db[0]"}},
		"another volume to come": {
			dryRun: noNode, edit: mounts("csi"), creates: created{"host default/db"}, want: unplaced,
		},
		"a token without plan-job":        {dryRun: stored.DryRun{OnlyValidated: true}, want: "Placement was not checked"},
		"the same, with nothing to place": {dryRun: stored.DryRun{OnlyValidated: true}, edit: periodic},
		"two remarks": {
			dryRun: stored.DryRun{Warnings: "2 warnings:\n\n* one: 1 error occurred:\n\t* inner\n* two"}, want: remark + "; " + remark,
		},
	} {
		change := sample{}.change(stored.Preserve{})
		if c.edit != nil {
			c.edit(change.Job)
		}
		if got := summaries(dryRunNotices(*change, c.dryRun, c.creates)...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
