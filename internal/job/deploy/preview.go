package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A Question is what a plan asks of Nomad.
type Question struct {
	// Parse has Nomad read the jobspec, and DryRun has it judge the job too.
	Parse, DryRun bool
	// Optional means that the plan goes on without an answer.
	Optional bool
}

// Question is empty for a job that has no edit, or that Nomad could not be asked about.
func (in Inputs) Question() Question {
	key, err := in.checkLocally()
	if err != nil || !in.situation().isEdit() || !in.allKnown() || in.Unknown.SecretNames || in.blind() {
		return Question{}
	}
	fateIsKnown := key.IsNamed() && in.localKind() != "" && in.Spec.Region.Known && !in.Spec.Multiregion
	if in.Phase == phase.Apply && fateIsKnown && in.keepsKey(key) && !in.changesKind(key, in.localKind()) {
		// No planned value depends on the answer, and the update has the job parsed while it reads the live one.
		return Question{}
	}
	return Question{
		Parse: true,
		// An apply is about to send the job itself, which Nomad judges in the same way.
		DryRun: in.Phase != phase.Apply,
		// Without a refresh this may be either plan. If only Nomad can tell a replacement, both need its answer in order to agree.
		Optional: in.Prior == nil || in.Phase == phase.Plan || in.Phase != phase.Apply && fateIsKnown,
	}
}

// A Preview is Nomad's answer. Nothing in it may become a planned value.
type Preview struct {
	Key stored.Key
	// Job is the parsed job.
	Job *stored.Job
	// Sizes are the counts that the jobspec itself asks for.
	Sizes   stored.Sizes
	Notices []*notice.Notice
	// Existing is a job that the dry run has found under the key, that runs, and that this resource has not held.
	Existing *stored.Job

	// liveNote is set if this plan may show more of the live job's values than its refresh has noted.
	liveNote json.RawMessage

	digest string
	change stored.Change
}

// ErrUnchecked means that the token may read the job but not have it parsed.
var ErrUnchecked = errors.New("the token may not parse a jobspec")

// Preview puts the question to Nomad.
func (d *Deployer) Preview(ctx context.Context, in Inputs, question Question) (*Preview, error) {
	client := d.Cluster.ForApply()
	if question.Optional {
		client = d.Cluster.ForPlan()
	}
	change, err := d.parse(ctx, client, in)
	if err != nil {
		return nil, explainDenial(ctx, client, change.Key, err)
	}
	if in.Phase == phase.Apply {
		d.parsed.Keep(in.Spec, change.Job)
	}
	stated := in.stated(change.Job)
	change.Preserve = in.plannedPreserve(change.Job, stated)
	preview := &Preview{Key: change.Key, Job: change.Job, Sizes: sizesOf(change, nil), digest: change.Digest(nil)}
	preview.Sizes.Stated = stated
	if in.Prior != nil {
		change.Carried = in.Prior.Record.CarriedCounts()
	}
	if question.DryRun {
		preview.Notices, preview.Existing, err = d.dryRun(ctx, client, in, change)
		if err != nil {
			return nil, err
		}
	}
	preview.Notices = append(preview.Notices, in.strayExceptions(change.Job)...)
	switch {
	case preview.Existing != nil:
		// A job that is adopted has no earlier jobspec, of which a count could be an edit.
		change.Preserve = stated.KeptBy(in.Preserve, nil)
	case in.Prior != nil:
		preview.Notices = append(preview.Notices, in.countNotices(change, stated)...)
	}
	preview.change = change
	if question.DryRun && in.showsMoreOfDrift() {
		live, err := stored.Get(ctx, client, in.Prior.Key)
		if err != nil {
			return nil, err
		}
		if live != nil && live.Stamp() == in.Prior.Record.Seen.Stamp {
			preview.liveNote = in.noteLive(in.Prior.Record, live)
		}
	}
	return preview, nil
}

// showsMoreOfDrift is true if show_values or shown_fields is new. A refresh goes by the state's arguments, and so cannot know.
func (in Inputs) showsMoreOfDrift() bool {
	if in.Prior == nil || in.Prior.Record.IsOwnVersion() || in.Prior.Jobspec.ShowValues {
		return false
	}
	return in.Jobspec.ShowValues || len(in.ShownFields) > 0 && !slices.Equal(in.ShownFields, in.Prior.ShownFields)
}

// explainDenial tells a token that only lacks parse-job from one that may not see the job at all.
func explainDenial(ctx context.Context, client cluster.Client, key stored.Key, err error) error {
	if !cluster.IsDenied(err) || key.ID == "" {
		return err
	}
	if _, readErr := stored.Get(ctx, client, key); readErr != nil {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnchecked, err)
}

func (d *Deployer) dryRun(
	ctx context.Context, client cluster.Client, in Inputs, change stored.Change,
) (notices []*notice.Notice, existing *stored.Job, err error) {
	result, err := change.DryRun(ctx, client)
	if err != nil {
		return nil, nil, err
	}
	notices = dryRunNotices(change, result, d.Expected)
	mayExist := result.Exists || result.OnlyValidated
	if mayExist && !in.updates(change.Key) {
		existing, err = in.readAnother(ctx, client, change.Key)
	}
	return notices, existing, err
}

// readAnother gives the job under a key that is not the state's, if it runs and is no leftover of this resource.
func (in Inputs) readAnother(ctx context.Context, client cluster.Client, key stored.Key) (*stored.Job, error) {
	live, err := stored.Get(ctx, client, key)
	if !live.Runs() || in.hasLeftover(live.Key()) {
		return nil, err
	}
	return live, nil
}

func (in Inputs) hasLeftover(key stored.Key) bool {
	return in.Prior != nil && slices.ContainsFunc(in.Prior.Record.Leftovers, func(l record.Leftover) bool { return l.Key == key })
}
