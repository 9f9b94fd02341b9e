package deploy

import (
	"context"
	"errors"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A Removal is the delete of a resource. Its settings are those of the state.
type Removal struct {
	Prior
	// Deregister is false if the job is to go on without Terraform.
	Deregister bool
	// Successor is set if the delete is the first half of a replacement.
	Successor *Successor
	// Overtaken means that it is the second half of one, under create_before_destroy, and has not been refused yet.
	Overtaken bool
}

// A Successor is what the plan of a replacement knows of the new job. It lets the delete refuse before anything is stopped.
// It lives in a saved plan, and never in state.
type Successor struct {
	// Key may have empty parts. With KeyIsFinal, that is only a region that is left to the agent.
	Key        stored.Key
	KeyIsFinal bool
	// Sizes has no counts unless Nomad has checked the job.
	Sizes
	// Input has no write-only values. Files are those that the plan saw.
	Input                    *spec.Input
	Files                    map[string]string
	Namespace, DefaultRegion string
	PolicyOverride           bool
}

// admitRemoval is the rule for a delete. It gives a refusal, or nil.
func (r Removal) admitRemoval(predecessors []Predecessor, next Sizes) *notice.Notice {
	for _, predecessor := range predecessors {
		touched := r.Deregister && (predecessor.Job.Runs() || r.Purge || r.StopChildren) || r.Successor != nil
		if predecessor.Spared || !touched {
			continue
		}
		if refusal := predecessor.admitStop(); refusal != nil {
			return refusal
		}
		for _, fall := range next.fallsFrom(predecessor.Job) {
			if refusal := fall.refusal(stored.Counts{}.AtLeast(predecessor.Seen.Counts), predecessor.countsUnseen()); refusal != nil {
				return refusal
			}
		}
	}
	return nil
}

// outgrown are the preserved counts of a job that are above its jobspec's, at which a successor of another ID has started.
func (r Removal) outgrown(held Predecessor) stored.Counts {
	counts := stored.Counts{}
	if !r.Overtaken || held.Spared || !held.Job.Runs() || held.Job.Finite() {
		return counts
	}
	for _, group := range held.Job.TaskGroups {
		written, known := r.Record.Written[group.Name]
		if known && group.Count > written && r.Preserve.MayCount(group.Name, group.Scaling != nil) {
			counts[group.Name] = group.Count
		}
	}
	return counts
}

// check does for the new job all that its create would do before a register, as far as the plan knew it.
func (s Successor) check(ctx context.Context, client cluster.Client, prior Prior) (Sizes, error) {
	sizes := s.Sizes
	if sizes.Counts == nil {
		// The last jobspec's counts are the best that is known. The create checks again.
		sizes.Counts = prior.Record.Written
	}
	if s.Input == nil {
		return sizes, nil
	}
	jobspec, err := spec.Load(*s.Input)
	if err != nil {
		return sizes, errors.Join(errors.New("the new jobspec does not load as it did in the plan, so the old job was not stopped"), err)
	}
	// Which files are read may depend on a write-only value.
	if changed := ChangedFiles(s.Files, jobspec.Files, true); s.Files != nil && (jobspec.Files != nil || !jobspec.Secret) && len(changed) > 0 {
		return sizes, FilesChanged(changed)
	}
	if s.Counts != nil || !jobspec.Complete {
		return sizes, nil
	}
	in := Inputs{Spec: jobspec, Settings: Settings{Namespace: s.Namespace, Region: s.DefaultRegion, Preserve: s.Preserve, PolicyOverride: s.PolicyOverride}}
	change, err := in.parse(ctx, client)
	if err == nil {
		_, err = change.DryRun(ctx, client)
		sizes = sizesOf(change, nil)
		sizes.Stated = in.stated(change.Job)
	}
	return sizes, err
}

// Destroy stops the job, and any earlier identity of it that still runs.
func (d Deployer) Destroy(ctx context.Context, r Removal) (notices []*notice.Notice, err error) {
	if !r.Deregister && r.Successor == nil {
		return nil, nil
	}
	if r.Vacant {
		d.passOnCarried(r)
		return nil, nil
	}
	held := r.asPredecessor(Found{})
	held.Spared = d.Holder.Superseded
	predecessors := append(r.Record.leftovers(r.Blind), held)
	runs := false
	for i := range predecessors {
		if predecessors[i], err = d.findPredecessor(ctx, predecessors[i]); err != nil {
			return nil, err
		}
		runs = runs || predecessors[i].Job.Runs() && !predecessors[i].Spared
	}
	held = predecessors[len(predecessors)-1]
	if counts := r.outgrown(held); len(counts) > 0 {
		return nil, successorIsSmaller(r.Key, counts)
	}
	var next Sizes
	if r.Successor != nil && runs {
		if next, err = r.Successor.check(ctx, d.Cluster.ForApply(), r.Prior); err != nil {
			return nil, err
		}
		next = next.after(held)
	}
	if refusal := r.admitRemoval(predecessors, next); refusal != nil {
		return nil, refusal
	}
	if r.Successor != nil && r.Deregister && (runs || r.Purge) {
		if err := stored.CheckRegistersAreOpen(ctx, d.Cluster.ForApply(), r.Key); err != nil {
			return nil, err
		}
	}
	for _, predecessor := range predecessors {
		spared, err := d.release(ctx, r, predecessor)
		if spared && r.Deregister {
			notices = append(notices, leftRunning(predecessor.Key))
		}
		if err != nil {
			return notices, err
		}
	}
	return notices, nil
}

// release stops one job, and tells the create that follows what it was.
func (d Deployer) release(ctx context.Context, r Removal, predecessor Predecessor) (spared bool, err error) {
	next, settings := r.Successor, r.Settings
	knownKey := next != nil && next.Key.ID != "" && next.Key.Namespace != ""
	// Until its successor is registered, a stopped job is the only place that holds the counts.
	holdsCounts := knownKey && (next.Preserve.Counts || next.Preserve.Scaled && len(predecessor.Job.Scalable()) > 0)
	defersPurge := holdsCounts && next.Key.Matches(predecessor.Key) && settings.Purge
	settings.Purge = settings.Purge && !defersPurge
	spared = predecessor.Spared
	if r.Deregister && !spared {
		var createIndex uint64
		if predecessor.Job != nil {
			createIndex = predecessor.Job.CreateIndex
		}
		var justRead, before *stored.Job
		if next == nil && len(r.Record.Leftovers) == 0 {
			justRead = predecessor.Job
		}
		if before, spared, err = d.stop(ctx, predecessor.Key, createIndex, justRead, settings); before != nil {
			predecessor.Job = before
		}
		if before.Runs() || settings.Purge {
			predecessor.Stopped = before
		}
	}
	if next == nil || spared || err != nil {
		return spared, err
	}
	predecessor.lost = r.Deregister && (settings.Purge || !next.Key.Matches(predecessor.Key))
	if predecessor.Job == nil && len(r.Record.Carried) > 0 {
		predecessor.Job, predecessor.lost = r.Record.Carried.StandIn(predecessor.Key), true
	}
	predecessor.Released, predecessor.ToPurge = true, defersPurge && r.Deregister
	d.Released.Leave(*next, predecessor.Key, predecessor)
	return false, nil
}

// passOnCarried asks Nomad nothing: a job under the state's key is not this resource's.
func (d Deployer) passOnCarried(r Removal) {
	if r.Successor != nil {
		predecessor := r.asPredecessor(Found{Job: r.Record.Carried.StandIn(r.Key)})
		predecessor.Released, predecessor.lost = true, true
		d.Released.Leave(*r.Successor, r.Key, predecessor)
	}
}

// AsCreate is for the update of a vacant state, which has to overwrite no more than a create.
func (d Deployer) AsCreate(in Inputs) Inputs {
	key, _ := in.Locate(in.Spec, nil, "") // Apply reports it.
	d.passOnCarried(Removal{Prior: *in.Prior, Successor: &Successor{Key: key, KeyIsFinal: key.ID != "" && key.Namespace != ""}})
	in.Prior = nil
	return in
}
