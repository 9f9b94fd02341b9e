package deploy

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A Leftover is an earlier identity of a job that has yet to be stopped.
type Leftover struct {
	stored.Key
	Seen LastSeen `json:"seen,omitzero"`
}

func leftoverOf(live *stored.Job) Leftover {
	return Leftover{live.Key(), lastSeen(live, stored.Fingerprint{}, stored.Preserve{})}
}

func (r Record) leftovers(blind bool) (predecessors []Predecessor) {
	for _, leftover := range r.Leftovers {
		predecessors = append(predecessors, Predecessor{Key: leftover.Key, Seen: leftover.Seen, Blind: blind})
	}
	return predecessors
}

// leftovers are the formers that this apply has to stop, once the job under the key runs.
func (a *application) leftovers(key stored.Key) (leftovers []Leftover) {
	for _, predecessor := range a.live.Predecessors {
		switch renamed := a.Prior != nil && predecessor.Key == a.Prior.Key; {
		case predecessor.Released || predecessor.Key.Matches(key) || predecessor.Job == nil:
		case predecessor.Spared:
			a.Notices = append(a.Notices, leftRunning(predecessor.Key))
		case renamed && !a.StopOld:
			a.Notices = append(a.Notices, notice.New("The old job was left running",
				"Because deregister_on_id_change is false, %s keeps running, and Terraform no longer manages it.", predecessor.Key))
		default:
			if leftovers = append(leftovers, leftoverOf(predecessor.Job)); renamed && a.ReplaceOnRename {
				a.Notices = append(a.Notices, movedUnplanned(predecessor.Key, key))
			}
		}
	}
	return leftovers
}

// stopLeftovers stops those that are chosen, and takes them off the record.
func (a *application) stopLeftovers(ctx context.Context, chosen func(Leftover) (bool, error)) error {
	remembered := &a.Status.Record
	for _, leftover := range slices.Clone(remembered.Leftovers) {
		stop, err := chosen(leftover)
		if stop {
			err = a.stopLeftover(ctx, leftover)
		}
		if err != nil {
			return fmt.Errorf("the old %s could not be stopped, and the next apply tries again: %w", leftover.Key, err)
		}
		if stop {
			remembered.Leftovers = slices.DeleteFunc(remembered.Leftovers, func(other Leftover) bool { return other.Key == leftover.Key })
		}
	}
	return nil
}

func (a *application) stopLeftover(ctx context.Context, leftover Leftover) error {
	before, spared, err := a.stop(ctx, leftover.Key, leftover.Seen.CreateIndex, nil, Settings{StopChildren: a.StopChildren})
	if spared {
		a.Notices = append(a.Notices, leftRunning(leftover.Key))
	}
	for _, fall := range (Sizes{Counts: a.Status.Live.Counts()}).fallsFrom(before) {
		if fall.from > leftover.Seen.Counts[fall.group] {
			a.Notices = append(a.Notices, fall.warning(a.live.Change.Key))
		}
	}
	return err
}

// makeRoom stops an old job only if the new one then fits. Otherwise nothing would run.
func (a *application) makeRoom(ctx context.Context, unplaced map[string]*api.AllocationMetric) (made bool, err error) {
	count := len(a.Status.Record.Leftovers)
	err = a.stopLeftovers(ctx, func(leftover Leftover) (bool, error) {
		if len(a.Status.Record.Leftovers) < count {
			return false, nil
		}
		return a.live.Change.FitsInPlaceOf(ctx, a.Cluster.ForApply(), leftover.Key, a.Status.Live, unplaced)
	})
	return len(a.Status.Record.Leftovers) < count, err
}

// leftoversServe takes a job that cannot be read for one that does.
func (a *application) leftoversServe(ctx context.Context) bool {
	return slices.ContainsFunc(a.Status.Record.Leftovers, func(leftover Leftover) bool {
		serves, err := rollout.Serves(ctx, a.Cluster.ForApply(), leftover.Key)
		return serves || err != nil
	})
}
