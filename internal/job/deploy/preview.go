package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A Preview is what an apply is expected to do.
type Preview struct {
	Key stored.Key
	// Job is the parsed job.
	Job *stored.Job
	// Sizes are the counts that the jobspec itself asks for.
	Sizes   Sizes
	digest  string
	Notices []*notice.Notice
	// Existing is a job that runs under the key, and that this resource has not held.
	Existing *stored.Job
	change   stored.Change
}

// ErrUnchecked means that the token may read the job but not have it parsed.
var ErrUnchecked = errors.New("the token may not parse a jobspec")

// Preview asks Nomad about the job. Nothing that it learns may become a planned value: the second plan could learn otherwise.
func (in Inputs) Preview(ctx context.Context, client cluster.Client) (Preview, error) {
	change, err := in.parse(ctx, client)
	if cluster.IsDenied(err) && change.Key.ID != "" {
		if _, readErr := stored.Get(ctx, client, change.Key); readErr == nil {
			return Preview{}, fmt.Errorf("%w: %w", ErrUnchecked, err)
		}
	}
	if err != nil {
		return Preview{}, err
	}
	in.Parsed.Keep(in.Spec, change.Job)
	stated := in.stated(change.Job)
	change.Preserve = in.plannedPreserve(stated)
	sizes := sizesOf(change, nil)
	sizes.Stated = stated
	moves := in.Prior != nil && !in.Prior.Key.Matches(change.Key)
	if in.Prior != nil {
		change.Carried = in.Prior.Record.carriedCounts()
	}
	forecast, err := change.DryRun(ctx, client)
	if err != nil {
		return Preview{}, err
	}

	preview := Preview{Key: change.Key, Job: change.Job, Sizes: sizes, digest: change.Digest(nil), change: change}
	preview.Notices = slices.Concat(forecastNotices(change, forecast), in.strayExceptions(change.Job))
	if forecast.Exists && (in.Prior == nil || moves) {
		live, err := stored.Get(ctx, client, change.Key)
		if err != nil {
			return Preview{}, err
		}
		if live.Runs() && (in.Prior == nil || !slices.ContainsFunc(in.Prior.Record.Leftovers, func(l Leftover) bool { return l.Key == live.Key() })) {
			preview.Existing, preview.change.Preserve = live, stated.keep(in.Preserve, nil)
			return preview, nil
		}
	}
	if in.Prior != nil {
		preview.Notices = append(preview.Notices, in.countNotices(change, stated)...)
	}
	return preview, nil
}

func forecastNotices(change stored.Change, forecast stored.Forecast) []*notice.Notice {
	var notices []*notice.Notice
	if forecast.Warnings != "" {
		notices = append(notices, nomadWarns(change.Key, forecast.Warnings))
	}
	if len(forecast.Absent) > 0 {
		notices = append(notices, notice.New("The job needs something that does not exist yet",
			"Job %q needs %s. That is fine if this apply creates it first; otherwise the apply will fail.",
			change.Key.ID, strings.Join(forecast.Absent, " and ")))
	}
	if len(forecast.Unplaced) > 0 {
		notices = append(notices, notice.New("Nomad cannot place all of the job now", "As the cluster stands, %s would wait.\n\n%s",
			change.Key, rollout.Unplaced(forecast.Unplaced, change.Scrubber().Scrub)))
	}
	return notices
}

func nomadWarns(key stored.Key, warnings string) *notice.Notice {
	return notice.New("Nomad warns about the job", "About %s:\n\n%s", key, strings.TrimSpace(warnings))
}

// AdmitCreate refuses what the apply would: an existing job that differs.
func (p Preview) AdmitCreate(ctx context.Context, client cluster.Client) error {
	differences, err := p.change.Differences(ctx, client, p.Existing)
	if len(differences) > 0 {
		return existsAlready(p.change, differences)
	}
	return err
}

// AdmitBlindRerun is AdmitRerun for a plan that could not see whether the run is still there.
func AdmitBlindRerun(key stored.Key, remembered Record) error {
	if remembered.Unfinished && !remembered.Failed {
		return outcomeUnseen(key)
	}
	return nil
}

// AdmitRerun is for the plan of a tainted run_once job. Its apply could not refuse under create_before_destroy, where it has no record.
func (p Preview) AdmitRerun(remembered Record) error {
	if remembered.outcomeIsLost() && remembered.Parsed == p.digest && maps.Equal(remembered.Written, p.Sizes.Counts) {
		return outcomeUnknown(p.Key)
	}
	return nil
}
