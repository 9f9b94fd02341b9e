package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
)

// A Preview is what an apply is expected to do.
type Preview struct {
	Key job.Key
	// Job is the parsed job.
	Job *job.Job
	// Sizes are the counts that the jobspec itself asks for.
	Sizes   Sizes
	digest  string
	Notices []*notice.Notice
	// Existing is a job that runs under the key, and that this resource has not held.
	Existing *job.Job
	change   job.Change
}

// ErrUnchecked means that the token may read the job but not have it parsed.
var ErrUnchecked = errors.New("the token may not parse a jobspec")

// Preview asks Nomad about the job. Nothing that it learns may become a planned value: the second plan could learn otherwise.
func (r Request) Preview(ctx context.Context, client cluster.Client) (Preview, error) {
	change, err := r.parse(ctx, client)
	if cluster.IsDenied(err) && change.Key.ID != "" {
		if _, readErr := job.Get(ctx, client, change.Key); readErr == nil {
			return Preview{}, fmt.Errorf("%w: %w", ErrUnchecked, err)
		}
	}
	if err != nil {
		return Preview{}, err
	}
	r.Parsed.Keep(r.Spec, change.Job)
	stated := r.stated(change.Job)
	change.Preserve = r.plannedPreserve(stated)
	sizes := sizesOf(change, nil)
	sizes.Stated = stated
	moves := r.Prior != nil && !r.Prior.Key.Matches(change.Key)
	if r.Prior != nil {
		change.Carried = r.Prior.Record.carriedCounts()
	}
	forecast, err := change.DryRun(ctx, client)
	if err != nil {
		return Preview{}, err
	}

	preview := Preview{Key: change.Key, Job: change.Job, Sizes: sizes, digest: change.Digest(nil), change: change}
	preview.Notices = slices.Concat(forecastNotices(change, forecast), r.strayExceptions(change.Job))
	if forecast.Exists && (r.Prior == nil || moves) {
		live, err := job.Get(ctx, client, change.Key)
		if err != nil {
			return Preview{}, err
		}
		if live.Runs() && (r.Prior == nil || !slices.ContainsFunc(r.Prior.Record.Leftovers, func(l Leftover) bool { return l.Key == live.Key() })) {
			preview.Existing, preview.change.Preserve = live, stated.keep(r.Preserve, nil)
			return preview, nil
		}
	}
	if r.Prior != nil {
		preview.Notices = append(preview.Notices, r.countNotices(change, stated)...)
	}
	return preview, nil
}

func forecastNotices(change job.Change, forecast job.Forecast) []*notice.Notice {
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

func nomadWarns(key job.Key, warnings string) *notice.Notice {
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
func AdmitBlindRerun(key job.Key, record Record) error {
	if record.Unfinished && !record.Failed {
		return outcomeUnseen(key)
	}
	return nil
}

// AdmitRerun is for the plan of a tainted run_once job. Its apply could not refuse under create_before_destroy, where it has no record.
func (p Preview) AdmitRerun(record Record) error {
	if record.outcomeIsLost() && record.Parsed == p.digest && maps.Equal(record.Written, p.Sizes.Counts) {
		return outcomeUnknown(p.Key)
	}
	return nil
}
