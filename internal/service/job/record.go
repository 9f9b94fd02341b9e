package job

import (
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// completed fills in from the state what a record lacks: that of another provider, of an import, or of a tainted resource.
func (m jobModel) completed(remembered deploy.Record) deploy.Record {
	if remembered.Written == nil {
		remembered.Written = m.writtenCounts(remembered.Source)
	}
	if m.isVacant() {
		remembered.Seen, remembered.Carried = deploy.LastSeen{Missing: true}, m.lastSeen().Counts
	}
	return m.withFiniteness(remembered)
}

// withFiniteness is the part of completed that a refresh needs to know a job that has been collected.
func (m jobModel) withFiniteness(remembered deploy.Record) deploy.Record {
	if remembered.Seen.Kind == "" && !remembered.Seen.Finite && stored.IsFinite(m.Type.ValueString()) {
		// The type does not tell of a parameterized job.
		local := m.read(remembered.Source.Files)
		remembered.Seen.Finite = local != nil && local.Job.Finite()
	}
	if remembered.Seen.Finite && remembered.Cluster.Index == 0 {
		remembered.Cluster.Index = m.lastSeen().JobModifyIndex
	}
	return remembered
}

// writtenCounts leaves out the counts that a JSON jobspec omits, since an import makes one without them.
func (m jobModel) writtenCounts(source deploy.Source) stored.Counts {
	local := m.read(source.Files)
	if local == nil {
		return nil
	}
	counts := local.Job.Counts()
	for group := range counts {
		if states, _ := local.StatesCount(group); !states && m.JSON.ValueBool() || !local.Knows(diff.Part{Group: group, Name: "count"}) {
			delete(counts, group)
		}
	}
	return counts
}

func (m jobModel) isVacant() bool { return slices.Contains(m.drift(), deploy.DriftVacant) }

// lastSeen stands in for a record that the state lacks, or that Terraform withholds.
func (m jobModel) lastSeen() deploy.LastSeen {
	seen := deploy.LastSeen{Counts: stored.Counts{}}
	// A part that is missing stays 0.
	seen.JobModifyIndex, _ = strconv.ParseUint(m.ModifyIndex.ValueString(), 10, 64)
	seen.SubmitTime, _ = strconv.ParseInt(m.SubmitTime.ValueString(), 10, 64)
	seen.CreateIndex = uint64(m.CreateIndex.ValueInt64())
	_, groups := groupsByName(m.TaskGroups)
	for name, group := range groups {
		count, _ := group["count"].(types.Int64)
		seen.Counts[name] = int(count.ValueInt64())
	}
	return seen
}
