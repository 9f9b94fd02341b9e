package deploy

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Expected is what the plan creates, so far. Terraform turns to a job only after all that it depends on.
type Expected interface {
	// Thing takes the ledger's name for a namespace or a node pool.
	Thing(name string) bool
	// Volume takes the type of a jobspec's volume block.
	Volume(kind, namespace, name string) bool
	Nodes() bool
}

// dryRunNotices say nothing of what the same plan is about to mend.
func dryRunNotices(change stored.Change, dryRun stored.DryRun, expected Expected) []*notice.Notice {
	notices := nomadsRemarks(dryRun.Warnings)
	for _, absent := range dryRun.Absent {
		if !expected.Thing(absent) {
			notices = append(notices, notice.New("The job needs something that does not exist yet",
				"Nomad has no %s, so each job that needs it will wait, and then fail. If this configuration creates it, "+
					"let those jobs depend on its resource.", change.HideIn(absent)).OnceFor(absent))
		}
	}
	if change.Job.Launches() || change.Job.Stop {
		// Nothing is placed at this apply.
		return notices
	}
	if dryRun.OnlyValidated {
		notices = append(notices, uncheckedNotice("Placement was not checked", change.Key.Namespace, "plan-job",
			"So this plan does not say whether the nodes have room for its jobs. Before Nomad 1.11.2, that takes submit-job."))
	}
	for _, group := range slices.Sorted(maps.Keys(dryRun.Unplaced)) {
		if metric := dryRun.Unplaced[group]; !isMended(change, group, metric, expected) {
			reason := rollout.WhyUnplaced(metric, change.Scrubber().Scrub)
			notices = append(notices, notice.New("Nomad cannot place all of the job now",
				"Group %q cannot be placed: %s. It would wait, as would any other group of this plan with the same need.",
				group, reason).OnceFor(reason))
		}
	}
	return notices
}

// isMended reports whether the group waits for a node or a volume that the plan creates.
func isMended(change stored.Change, group string, metric *api.AllocationMetric, expected Expected) bool {
	if rollout.LacksRoom(metric) {
		return false
	}
	if asked := change.Job.Group(group); asked != nil {
		for _, volume := range asked.Volumes {
			// With per_alloc, the first allocation asks for the source with [0] at its end.
			for _, name := range []string{volume.Source, volume.Source + "[0]"} {
				if expected.Volume(volume.Type, change.Key.Namespace, name) {
					return true
				}
			}
		}
	}
	return expected.Nodes()
}

// uncheckedNotice is about the token, and so comes once in a plan.
func uncheckedNotice(summary, namespace, capability, consequence string) *notice.Notice {
	return notice.New(summary, "The token lacks %s in namespace %q. %s", capability, namespace, consequence).
		About("no " + capability).OnceFor(capability)
}

// UnparsedNotice is for a plan that goes on after ErrUnchecked.
func (in Inputs) UnparsedNotice() *notice.Notice {
	key, _ := in.localKey() // The plan reports it.
	return uncheckedNotice("The jobspec was not checked", key.Namespace, "parse-job",
		"So Nomad first sees this plan's jobspecs at apply. To check their placement too, add plan-job.")
}

// nomadsRemarks takes apart Nomad's list, which has a count and then a bullet for each.
func nomadsRemarks(warnings string) (notices []*notice.Notice) {
	remarks := strings.Split(strings.TrimSpace(warnings), "\n* ")
	if len(remarks) > 1 {
		remarks = remarks[1:]
	}
	for _, remark := range remarks {
		if remark != "" {
			notices = append(notices, notice.New("Nomad warns about the job", "%s", strings.TrimSpace(remark)).OnceFor(remark))
		}
	}
	return notices
}
