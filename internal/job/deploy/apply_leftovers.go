package deploy

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func leftoversOf(remembered record.OfJob, blind bool) (predecessors []Predecessor) {
	for _, leftover := range remembered.Leftovers {
		predecessors = append(predecessors, Predecessor{Key: leftover.Key, Seen: leftover.Seen, Blind: blind})
	}
	return predecessors
}

// leftovers are the predecessors that this apply has to stop, once the job under the key runs.
func (a *application) leftovers(key stored.Key) (leftovers []record.Leftover) {
	for _, predecessor := range a.live.Predecessors {
		switch renamed := a.Prior != nil && predecessor.Key == a.Prior.Key; {
		case predecessor.Released || predecessor.Key.Matches(key) || predecessor.Job == nil:
		case predecessor.Spared:
			a.Notices = append(a.Notices, leftRunning(predecessor.Key))
		case renamed && !a.StopOld:
			a.Notices = append(a.Notices, notice.New("The old job was left running",
				"Because deregister_on_id_change is false, %s keeps running, and Terraform no longer manages it.", predecessor.Key).
				About(predecessor.Key.Brief()))
		default:
			leftovers = append(leftovers, record.LeftoverOf(predecessor.Job))
		}
	}
	return leftovers
}

func (a *application) stopLeftovers(ctx context.Context) error {
	for _, leftover := range slices.Clone(a.Status.Record.Leftovers) {
		if err := a.stopLeftover(ctx, leftover); err != nil {
			return err
		}
	}
	return nil
}

// stopLeftover also takes it off the record.
func (a *application) stopLeftover(ctx context.Context, leftover record.Leftover) error {
	before, spared, err := a.stop(ctx, leftover.Key, leftover.Seen.CreateIndex, nil, Settings{StopChildren: a.StopChildren})
	if spared {
		a.Notices = append(a.Notices, leftRunning(leftover.Key))
	}
	for _, fall := range fallsTo(a.sizesNow(), before) {
		if fall.from > leftover.Seen.Counts[fall.group] {
			a.Notices = append(a.Notices, fall.warning(a.live.Change.Key))
		}
	}
	if err != nil {
		return notStopped(leftover.Key, err)
	}
	remembered := &a.Status.Record
	remembered.Leftovers = slices.DeleteFunc(remembered.Leftovers, func(other record.Leftover) bool { return other.Key == leftover.Key })
	return nil
}

func notStopped(old stored.Key, cause error) error {
	return fmt.Errorf("the old %s could not be stopped, and the next apply tries again: %w", old, cause)
}

// makeRoom stops one old job, and only if the new one then fits. Otherwise nothing would run.
func (a *application) makeRoom(ctx context.Context, unplaced map[string]*api.AllocationMetric) (made bool, err error) {
	for _, leftover := range a.Status.Record.Leftovers {
		fits, err := a.live.Change.FitsInPlaceOf(ctx, a.Cluster.ForApply(), leftover.Key, a.Status.Live, unplaced)
		if err != nil {
			return false, notStopped(leftover.Key, err)
		}
		if fits {
			err = a.stopLeftover(ctx, leftover)
			return err == nil, err
		}
	}
	return false, nil
}

// oldJobRuns reports whether this apply is to stop a job that has a running allocation. A failed read counts as a yes.
func (a *application) oldJobRuns(ctx context.Context) bool {
	return slices.ContainsFunc(a.live.Predecessors, func(old Predecessor) bool {
		isLeft := old.Spared || old.Key == a.Prior.Key && !a.StopOld
		if isLeft || !old.Job.Runs() || old.Key.Matches(a.live.Change.Key) {
			return false
		}
		serves, err := rollout.Serves(ctx, a.Cluster.ForApply(), old.Key)
		return serves || err != nil
	})
}

// withOldJobs adds to the failure of a rollout what becomes of the jobs that it was to replace.
func (a *application) withOldJobs(failure *notice.Notice) *notice.Notice {
	for _, old := range a.Status.Record.Leftovers {
		failure.Detail += fmt.Sprintf("\n\nThe old %s was not stopped. The next apply stops it once the new job runs.", old.Key)
	}
	return failure
}

func (a *application) sizesNow() stored.Sizes {
	return stored.Sizes{Counts: a.Status.Live.Counts(), Preserve: stored.Preserve{Renamed: a.live.Change.Preserve.Renamed}}
}
