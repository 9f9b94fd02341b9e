package rollout

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A launch whose answer was lost shows within this time, if it has happened.
const launchLag = 5 * time.Second

// DispatchInput is what a dispatch gives its child.
type DispatchInput struct {
	Meta    map[string]string
	Payload string
}

func (i DispatchInput) secrets() []string {
	return slices.AppendSeq([]string{i.Payload}, maps.Values(i.Meta))
}

// findParent gives no job if the token may not read it. Without a wait, it need not.
func (o Operator) findParent(ctx context.Context, wanted need, wait bool) (*stored.Job, error) {
	live, err := o.find(ctx, wanted, nil)
	if cluster.IsDenied(err) && !wait {
		return nil, nil
	}
	return live, err
}

// Dispatch runs a parameterized job once.
func (o Operator) Dispatch(ctx context.Context, input DispatchInput, wait bool) error {
	if _, err := o.findParent(ctx, dispatchable, wait); err != nil {
		return err
	}
	request := o.Key.Request("/dispatch")
	request.Method, request.Needs, request.Body = http.MethodPut, "dispatch-job", struct {
		Meta    map[string]string
		Payload []byte
	}{input.Meta, []byte(input.Payload)}
	// Nomad answers a repetition with the child that the token has made already.
	request.Query, request.Repeat = url.Values{"idempotency_token": {rand.Text()}}, cluster.Freely
	reply, err := cluster.Call[api.JobDispatchResponse](ctx, o.Cluster.ForApply(), request)
	if err != nil {
		return o.notLaunched(err, input.secrets())
	}
	o.Progress(fmt.Sprintf("dispatched job %q", reply.DispatchedJobID))
	if !wait {
		return nil
	}
	return o.follow(ctx, reply.DispatchedJobID, input.secrets())
}

// RunPeriodic launches a periodic job now. Nomad has no idempotency token for that, so the request is never repeated.
func (o Operator) RunPeriodic(ctx context.Context, wait bool) error {
	parent, err := o.findParent(ctx, periodic, wait)
	if err != nil {
		return err
	}
	if parent != nil && !parent.Periodic.Enabled {
		return notice.New("The job's schedule is disabled",
			"Nomad does not launch %s, because its periodic block has enabled = false. Enable it first.", o.Key)
	}
	client := o.Cluster.ForApply()
	// Only a lost answer needs these, so the token may lack list-jobs.
	earlier, listErr := stored.Children(ctx, client, o.Key)

	request := o.Key.Request("/periodic/force")
	request.Method, request.Needs, request.Repeat = http.MethodPut, "dispatch-job or submit-job", cluster.Never
	reply, err := cluster.Call[struct{ EvalID string }](ctx, client, request)
	var child string
	switch {
	case err == nil && !wait:
		o.Progress(fmt.Sprintf("launched %s, as evaluation %.8s", o.Key, reply.EvalID))
		return nil
	case err == nil:
		child, err = o.jobOfEvaluation(ctx, reply.EvalID)
		if err != nil {
			return o.notFollowed(err)
		}
	case errors.Is(err, cluster.ErrOutcomeUnknown) && listErr == nil:
		child = o.newChild(ctx, earlier)
	}
	if child == "" {
		return o.notLaunched(err, nil)
	}
	o.Progress(fmt.Sprintf("launched job %q", child))
	if !wait {
		return nil
	}
	return o.follow(ctx, child, nil)
}

func (o Operator) jobOfEvaluation(ctx context.Context, id string) (string, error) {
	evaluation, err := cluster.Call[struct{ JobID string }](ctx, o.Cluster.ForApply(), cluster.Request{
		Path: "/v1/evaluation/" + url.PathEscape(id), Namespace: o.Key.Namespace, Region: o.Key.Region, Needs: "read-job",
	})
	return evaluation.JobID, err
}

// newChild is empty unless just one has appeared.
func (o Operator) newChild(ctx context.Context, earlier []api.JobListStub) string {
	known := map[string]bool{}
	for _, child := range earlier {
		known[child.ID] = true
	}
	var children []api.JobListStub
	err := cluster.Poll(ctx, launchLag, func() (done bool, err error) {
		children, err = stored.Children(ctx, o.Cluster.ForApply(), o.Key)
		children = slices.DeleteFunc(children, func(child api.JobListStub) bool { return known[child.ID] })
		return len(children) > 0, err
	})
	if err != nil || len(children) != 1 {
		return ""
	}
	return children[0].ID
}

func (o Operator) follow(ctx context.Context, id string, secrets []string) error {
	key := o.Key
	key.ID = id
	child, err := stored.Get(ctx, o.Cluster.ForApply(), key)
	switch {
	case err != nil:
		return o.notFollowed(err)
	case child == nil:
		return o.notFollowed(fmt.Errorf("someone has purged %s", key))
	case child.Launches():
		o.Progress("it is periodic, so it runs on its schedule")
		return nil
	}
	watch := o.watch(child, secrets...)
	watch.Goal.Completion = true
	_, err = o.await(ctx, "run", watch)
	if err == nil {
		o.Progress(fmt.Sprintf("job %q has completed", id))
	}
	return err
}

func (o Operator) notFollowed(err error) error {
	return notice.New("The job was launched, but could not be followed",
		"Nomad has launched %s, and carries on with it. The wait failed: %v. "+
			"Invoking the action again would run it once more.", o.Key, err)
}

// refusals are parts of Nomad's texts, with what to make of each.
var refusals = []struct{ text, summary, advice string }{
	{"job not found", "No such job", "Check job_id, namespace and region."},
	{"not a parameterized job", "The job is of the wrong kind", dispatchable.advice},
	{"non-periodic job", "The job is of the wrong kind", periodic.advice},
	{"required meta keys", "The dispatch lacks meta", "Add them to meta."},
	{
		"unpermitted metadata keys", "The dispatch has meta that the job does not take",
		"Remove them, or add them to meta_optional in the job's parameterized block.",
	},
	{
		"Payload exceeds", "The payload is too large",
		"The sizes are in bytes. Put the data elsewhere, such as in a variable, and pass its name.",
	},
	{"Payload is not provided", "The dispatch lacks a payload", "Set payload."},
	{"Payload provided but forbidden", "The job takes no payload", "Remove payload."},
}

func (o Operator) notLaunched(err error, secrets []string) error {
	rejected, isRejected := errors.AsType[*cluster.RejectedError](err)
	if isRejected && !errors.Is(err, cluster.ErrUnknownRegion) && !cluster.MayHaveLanded(err) {
		for _, refusal := range refusals {
			if strings.Contains(rejected.Message, refusal.text) {
				// These quote keys and sizes, but no value.
				return notice.New(refusal.summary, "Nomad did not launch %s: %s. %s", o.Key, rejected.Message, refusal.advice)
			}
		}
		return notice.New("Nomad refused to launch the job", "About %s: %s.",
			o.Key, spec.Scrubber{}.WithSecrets(secrets).Scrub(rejected.Message))
	}
	if !cluster.MayHaveLanded(err) {
		return err
	}
	return notice.New("The job may have been launched", "Nomad's answer about %s did not come: %v. It was not launched twice. "+
		`Look at its children with "nomad job status" before you invoke the action again.`, o.Key, err)
}
