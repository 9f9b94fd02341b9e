package job

import (
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/reading"
)

// completed fills in from the state what a record lacks: that of another provider, of an import, or of a tainted resource.
func (m model) completed(record deploy.Record) deploy.Record {
	if record.Written == nil {
		record.Written = m.writtenCounts(record.Source)
	}
	if m.isVacant() {
		record.Seen, record.Carried = deploy.LastSeen{Missing: true}, m.lastSeen().Counts
	}
	return m.withFiniteness(record)
}

// withFiniteness is the part of completed that a refresh needs to know a job that has been collected.
func (m model) withFiniteness(record deploy.Record) deploy.Record {
	if record.Seen.Kind == "" && !record.Seen.Finite && job.IsFinite(m.Type.ValueString()) {
		// The type does not tell of a parameterized job.
		local := m.read(record.Source.Files)
		record.Seen.Finite = local != nil && local.Job.Finite()
	}
	if record.Seen.Finite && record.Cluster.Index == 0 {
		record.Cluster.Index = m.lastSeen().JobModifyIndex
	}
	return record
}

// writtenCounts leaves out the counts that a JSON jobspec omits, since an import makes one without them.
func (m model) writtenCounts(source deploy.Source) job.Counts {
	local := m.read(source.Files)
	if local == nil {
		return nil
	}
	counts := local.Job.Counts()
	for group := range counts {
		if states, _ := local.StatesCount(group); !states && m.JSON.ValueBool() || !local.Knows(reading.Part{Group: group, Name: "count"}) {
			delete(counts, group)
		}
	}
	return counts
}

func (m model) isVacant() bool { return slices.Contains(m.drift(), deploy.DriftVacant) }

// lastSeen stands in for a record that the state lacks, or that Terraform withholds.
func (m model) lastSeen() deploy.LastSeen {
	seen := deploy.LastSeen{Counts: job.Counts{}}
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
