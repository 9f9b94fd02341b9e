package rollout

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// An Operator acts on one job that runs already, and changes nothing that a plan compares.
type Operator struct {
	Cluster  *cluster.Cluster
	Key      stored.Key
	Limit    Limit
	Output   Output
	Progress func(string)
	Warn     func(*notice.Notice)
}

// A need is what an operation asks of a job.
type need struct {
	met func(*stored.Job) bool
	// advice follows the job's kind in an error.
	advice string
}

var (
	dispatchable = need{(*stored.Job).Dispatchable, "Only a job with a parameterized block can be dispatched."}
	periodic     = need{
		func(j *stored.Job) bool { return j.Periodic != nil && !j.Dispatchable() },
		"Only a job with a periodic block, and without a parameterized one, can be launched ahead of its schedule.",
	}
	runsItself = need{
		func(j *stored.Job) bool { return !j.Launches() }, "It runs nothing itself. Name one of the jobs that it has launched.",
	}
	deployed = need{func(j *stored.Job) bool { return !j.Launches() && !j.Finite() }, "Only service and system jobs have canaries."}
)

// admit takes a nil job for a missing one.
func admit(key stored.Key, live *stored.Job, wanted need, groups []string) error {
	switch {
	case live == nil:
		return noSuchJob(key)
	case !wanted.met(live) && live.ParentID != "":
		return notice.New("The job is of the wrong kind", "Nomad launched %s from job %q. %s", key, live.ParentID, wanted.advice)
	case !wanted.met(live):
		return notice.New("The job is of the wrong kind", "Nomad has %s as a %s job. %s", key, live.Kind(), wanted.advice)
	case live.Stop:
		return notice.New("The job is stopped", "Someone has stopped %s. Start it first, as an apply of its nomad_job does.", key)
	}
	var names []string
	for _, group := range live.TaskGroups {
		names = append(names, group.Name)
	}
	for _, group := range groups {
		if !slices.Contains(names, group) {
			return notice.New("No such group", "There is no group %q in %s. Choose from %q.", group, key, names)
		}
	}
	return nil
}

func noSuchJob(key stored.Key) error {
	return notice.New("No such job", "Nomad has no %s. Check job_id, namespace and region. "+
		"If this configuration creates the job, take job_id from its resource, and apply that first.", key)
}

func (o Operator) find(ctx context.Context, wanted need, groups []string) (*stored.Job, error) {
	live, err := stored.Get(ctx, o.Cluster.ForApply(), o.Key)
	if err != nil {
		return nil, err
	}
	return live, admit(o.Key, live, wanted, groups)
}

// watch hides all of the job's values, since nothing here says that they are no secret.
func (o Operator) watch(watched *stored.Job, secrets ...string) Watch {
	given, output := spec.Scrubber{}.WithSecrets(secrets), o.Output
	output.Scrubber = given.With(watched.GivenValues())
	return Watch{Job: watched, Progress: o.Progress, Scrub: given.With(watched.Values()).Scrub, Output: output}
}

// await calls the wait "rollout", say, in an error.
func (o Operator) await(ctx context.Context, what string, watch Watch) (Ending, error) {
	result, err := watch.Await(ctx, o.Cluster, o.Limit)
	if err == nil && result.Caveat != "" {
		o.Warn(notice.New("The "+what+" needs attention", "About %s:\n\n%s", watch.Job.Key(), result.Caveat))
	}
	return result, explain(what, watch.Job, err)
}

func explain(what string, subject *stored.Job, err error) error {
	if failure, failed := errors.AsType[*Failure](err); failed {
		return failure.Notice(what, subject.ID)
	}
	return err
}
