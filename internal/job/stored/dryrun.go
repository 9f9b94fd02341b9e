package stored

import (
	"context"
	"errors"
	"math"
	"net/http"
	"regexp"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

var validationShape = regexp.MustCompile(`"ValidationErrors"`)

// A DryRun is what Nomad expects of a change that it would accept.
type DryRun struct {
	Warnings string
	// Absent names a namespace or node pool that has to be created first. A message has to pass it through HideIn.
	Absent   []string
	Unplaced map[string]*api.AllocationMetric
	// Exists is set if a job of this name is known to be there.
	Exists bool
	// OnlyValidated means that the token may not have the scheduler look at the job.
	OnlyValidated bool
}

// DryRun asks what Nomad makes of the change. A token that may not plan gets a validation alone.
func (c Change) DryRun(ctx context.Context, client cluster.Client) (DryRun, error) {
	body := c.body(nil, c.Counts(nil))
	plan, err := c.plan(ctx, client, body, false)
	result := DryRun{Warnings: plan.Warnings, Unplaced: plan.FailedTGAllocs, Exists: plan.JobModifyIndex != 0}
	if cluster.IsDenied(err) {
		result.OnlyValidated = true
		result.Warnings, err = c.validate(ctx, client, body)
	}
	if rejected, ok := errors.AsType[*cluster.RejectedError](err); ok {
		var only bool
		result.Absent, only = rejected.Absent()
		if only {
			err = nil
		}
	}
	result.Warnings = c.scrubbed(result.Warnings)
	return result, c.refusal(err)
}

// HideIn takes the name of what is absent, which may come from a variable.
func (c Change) HideIn(absent string) string {
	return c.Spec.Scrubber().With(nil, []string{c.Key.Namespace}).Scrub(absent)
}

func (c Change) plan(ctx context.Context, client cluster.Client, body jsonObject, diff bool) (api.JobPlanResponse, error) {
	request := c.Key.Request("/plan")
	request.Method, request.DryRun, request.Needs = http.MethodPut, true, "submit-job or plan-job"
	request.CrashHint = crashHint
	request.Body = struct {
		Job                  jsonObject
		Diff, PolicyOverride bool
	}{body, diff, c.PolicyOverride}
	return cluster.Call[api.JobPlanResponse](ctx, client, request)
}

func (c Change) validate(ctx context.Context, client cluster.Client, body jsonObject) (warnings string, err error) {
	result, err := cluster.Call[api.JobValidateResponse](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/validate/job", Namespace: c.Key.Namespace, Region: c.Key.Region,
		Needs: "read-job", Shape: validationShape, CrashHint: crashHint, DryRun: true, Body: struct{ Job jsonObject }{body},
	})
	if err == nil && result.Error != "" {
		err = &cluster.RejectedError{Status: http.StatusBadRequest, Message: result.Error}
	}
	return result.Warnings, err
}

// resembles reports whether Nomad sees no difference between the change and live, counts aside.
// Its diff misses some edits, so this is evidence only together with more.
func (c Change) resembles(ctx context.Context, client cluster.Client, live *Job) (bool, error) {
	c.Force = false
	counts := c.Job.CountsOver(live.Counts(), Preserve{Counts: true})
	plan, err := c.plan(ctx, client, c.body(live, counts), true)
	return err == nil && showsNoEdit(plan.Diff), c.refusal(err)
}

func showsNoEdit(planned *api.JobDiff) bool {
	if planned == nil {
		return false
	}
	editsGroup := slices.ContainsFunc(planned.TaskGroups, func(group *api.TaskGroupDiff) bool { return !onlyStaleIndexes(group) })
	emptyEdit := planned.Type == "Edited" && unedited(planned.Fields, planned.Objects) && !editsGroup
	return planned.Type == "None" || emptyEdit
}

// onlyStaleIndexes allows for the empty edit that Nomad reports for a scaling block that it has stored once.
func onlyStaleIndexes(group *api.TaskGroupDiff) bool {
	if group.Type == "None" {
		return true
	}
	scaling := slices.IndexFunc(group.Objects, func(o *api.ObjectDiff) bool { return o.Name == "Scaling" })
	return scaling >= 0 && group.Type == "Edited" && unedited(group.Fields, group.Objects) &&
		!slices.ContainsFunc(group.Tasks, func(task *api.TaskDiff) bool { return task.Type != "None" })
}

func unedited(fields []*api.FieldDiff, objects []*api.ObjectDiff) bool {
	return !slices.ContainsFunc(fields, func(f *api.FieldDiff) bool { return f.Type != "None" }) &&
		!slices.ContainsFunc(objects, func(o *api.ObjectDiff) bool {
			return o.Type != "None" && (o.Name != "Scaling" || o.Type != "Edited" || !unedited(o.Fields, o.Objects))
		})
}

// CheckRegistersAreOpen finds a cluster under RejectJobRegistration, which would still take a stop, and shows it in no dry run.
// Nomad looks at that setting first. It then refuses this register, which has no groups and an index that no job has.
func CheckRegistersAreOpen(ctx context.Context, client cluster.Client, key Key) error {
	type hollow struct{ ID, Namespace string }
	request := key.Request("")
	request.Method, request.DryRun, request.Needs = http.MethodPut, true, "submit-job"
	request.Body = struct {
		Job            hollow
		EnforceIndex   bool
		JobModifyIndex uint64
	}{hollow{key.ID, key.Namespace}, true, math.MaxInt64}
	_, err := cluster.Call[cluster.Nothing](ctx, client, request)
	switch {
	case errors.Is(err, cluster.ErrFrozen):
		return notice.New("Nomad takes no new jobs", "The cluster is set to reject job registrations (reject_job_registration), "+
			"so the new job could not start, and %s was not stopped. Lift that, or use a management token.", key)
	case cluster.IsUnavailable(err), ctx.Err() != nil:
		return err
	}
	return nil
}
