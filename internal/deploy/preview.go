package deploy

import (
	"context"
	"errors"
	"fmt"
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
	// Job is the parsed job, and Counts those that it will get.
	Job    *job.Job
	Counts job.Counts
	// Fresh means that the job is registered anew, not updated.
	Fresh   bool
	Notices []*notice.Notice
}

// ErrUnchecked means that the token may read the job but not have it parsed.
var ErrUnchecked = errors.New("the token may not parse a jobspec")

// Preview asks Nomad about the job. Its counts come from the record, so that a second plan agrees with the first.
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
	moves := r.Prior != nil && r.Prior.Key != change.Key
	if r.Prior != nil {
		change.Carried = r.Prior.Record.Seen.Counts
	}
	forecast, err := change.DryRun(ctx, client)
	if err != nil {
		return Preview{}, err
	}

	preview := Preview{Key: change.Key, Job: change.Job, Counts: change.Counts(nil), Fresh: true}
	preview.Notices = slices.Concat(forecastNotices(change, forecast), r.strayExceptions(change.Job))
	if r.Prior != nil {
		seen := r.Prior.Record.Seen
		changesKind := !moves && !seen.Missing && seen.Kind != "" && seen.Kind != change.Job.Kind()
		preview.Fresh = moves || changesKind || seen.Missing
		preview.Notices = append(preview.Notices, r.countNotices(change, preview.Counts)...)
		if changesKind {
			preview.Notices = append(preview.Notices, notice.New("The job will be stopped and purged first",
				"Nomad cannot turn %s from a %s job into a %s job. Apply stops it, purges it with its history, and registers the new one.",
				change.Key, seen.Kind, change.Job.Kind()))
		}
	}
	if forecast.Exists && (r.Prior == nil || moves) {
		live, err := job.Get(ctx, client, change.Key)
		if err != nil {
			return Preview{}, err
		}
		if live != nil && !live.Stop && (r.Prior == nil || !slices.Contains(r.Prior.Record.Leftovers, live.Key())) {
			preview.Notices = append(preview.Notices, takeoverForecast(change, live))
		}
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

// takeoverForecast only warns, since a replacement destroys the live job before it gets this far.
func takeoverForecast(change job.Change, live *job.Job) *notice.Notice {
	warning := notice.New("The job exists already", "Nomad already has %s. Unless this plan destroys it first, apply takes it over.", change.Key)
	if refusal, refused := errors.AsType[*notice.Notice](admitTakeover(change, live, change.Counts(live))); refused {
		warning.Detail += " That will be refused as things stand.\n\n" + refusal.Detail
	}
	return warning
}

// MoveNotice says what becomes of the old job when the new one has another ID, namespace or region.
func (s Settings) MoveNotice(from, to job.Key) *notice.Notice {
	old := from.String()
	if from.Region != to.Region {
		old += " of region " + from.Region
	}
	if !s.StopOld {
		return notice.New("The old job will be left running", "The job gets a new ID, namespace or region. Because deregister_on_id_change is false, "+
			"%s keeps running, and Terraform no longer manages it.", old)
	}
	return notice.New("The old job will be stopped", "The job gets a new ID, namespace or region. Apply registers %s, and then stops %s.", to, old)
}
