package drain

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// These keys are in the meta of each drain that the provider starts, where the next apply finds them.
const (
	// attemptKey tells one request from another.
	attemptKey = "terraform"
	stepKey    = "terraform_step"
	beganKey   = "terraform_began"
)

// WasByTerraform is false of nil.
func WasByTerraform(last *api.DrainMetadata) bool { return last != nil && last.Meta[attemptKey] != "" }

func lastStep(n roster.Node) step { return step(valueOf(n.LastDrain).Meta[stepKey]) }

// beganAt is when the node's last drain did, with all its pauses.
func beganAt(n roster.Node) time.Time {
	last := valueOf(n.LastDrain)
	if began, err := time.Parse(time.RFC3339, last.Meta[beganKey]); err == nil {
		return began
	}
	return last.StartedAt
}

// Nomad's deadlines of these lengths mean never, and at once.
const (
	noDeadline time.Duration = 0
	forced     time.Duration = -1
)

// specFor is nil for a pause. Nomad gets no deadline while a service is left, since it would stop that whatever the replacements do.
func specFor(next step, s Settings, timeLeft time.Duration) *api.DrainSpec {
	switch next {
	case stepMoveServices:
		return &api.DrainSpec{Deadline: noDeadline, IgnoreSystemJobs: true}
	case stepAwaitBatch:
		return &api.DrainSpec{Deadline: max(timeLeft, time.Second), IgnoreSystemJobs: true}
	case stepCutOff:
		return &api.DrainSpec{Deadline: forced, IgnoreSystemJobs: true}
	case stepMovePlugins:
		return &api.DrainSpec{Deadline: s.Deadline, IgnoreSystemJobs: true}
	case stepFinish:
		// Any new deadline has Nomad look at the node again. It does not notice by itself that a stopped job or a sysbatch run has ended.
		return &api.DrainSpec{Deadline: s.Deadline, IgnoreSystemJobs: s.IgnoreSystemJobs}
	}
	return nil
}

// sendStep looks before it repeats the request, since Nomad would count a deadline anew.
func sendStep(ctx context.Context, client cluster.Client, id string, next step, spec *api.DrainSpec, began time.Time) error {
	attempt := rand.Text()[:12]
	landed := func(ctx context.Context) (bool, error) {
		n, err := store.FindNode(ctx, client, id)
		if n == nil {
			return err == nil, err
		}
		return valueOf(n.LastDrain).Meta[attemptKey] == attempt, nil
	}
	return send(ctx, client, id, cluster.AfterLooking(landed), api.NodeUpdateDrainRequest{DrainSpec: spec, Meta: map[string]string{
		"message": "drained by Terraform", attemptKey: attempt, stepKey: string(next), beganKey: began.UTC().Format(time.RFC3339),
	}})
}

// cancel makes the node eligible, even if it has no drain or its drain is complete.
func cancel(ctx context.Context, client cluster.Client, id string) error {
	return send(ctx, client, id, cluster.Freely, api.NodeUpdateDrainRequest{MarkEligible: true})
}

func send(ctx context.Context, client cluster.Client, id string, repeat cluster.Repeat, body api.NodeUpdateDrainRequest) error {
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodPost, Path: "/v1/node/" + url.PathEscape(id) + "/drain", Body: body, Needs: roster.NeedsWrite, Repeat: repeat,
	})
	return unlessGone(ctx, client, id, err)
}

func makeIneligible(ctx context.Context, client cluster.Client, id string) error {
	return unlessGone(ctx, client, id, roster.SetEligible(ctx, client, id, false))
}

// unlessGone drops the error of a write to a node that Nomad no longer has.
func unlessGone(ctx context.Context, client cluster.Client, id string, err error) error {
	if err != nil && !cluster.IsUnavailable(err) && store.NodeIsGone(ctx, client, id) {
		return nil
	}
	return err
}

// stopAllocation has Nomad stop the allocation, and place another.
func stopAllocation(ctx context.Context, client cluster.Client, a allocation) error {
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodPost, Path: "/v1/allocation/" + url.PathEscape(a.ID) + "/stop", Namespace: a.Namespace,
		Needs: "alloc-lifecycle", Repeat: cluster.Freely,
	})
	return err
}

// rescheduleNow replaces the job's failed allocations without the delay of their reschedule blocks.
func rescheduleNow(ctx context.Context, client cluster.Client, group taskGroup) error {
	request := group.job().Request("/evaluate")
	request.Method, request.Needs, request.Repeat = http.MethodPost, "submit-job", cluster.Freely
	request.Body = api.JobEvaluateRequest{JobID: group.JobID, EvalOptions: api.EvalOptions{ForceReschedule: true}}
	_, err := cluster.Call[cluster.Nothing](ctx, client, request)
	return err
}

// readDeployment gives the deployment of the job's current version. It is empty if there is none.
func readDeployment(ctx context.Context, client cluster.Client, live *stored.Job) (api.Deployment, error) {
	latest, err := cluster.Call[api.Deployment](ctx, client, live.Key().Request("/deployment"))
	if latest.JobCreateIndex != live.CreateIndex || latest.JobVersion != live.Version {
		return api.Deployment{}, err
	}
	return latest, err
}

// failDeployment gives no error for a deployment that has ended meanwhile, nor for any other refusal: the caller looks again.
func failDeployment(ctx context.Context, client cluster.Client, deployment api.Deployment) {
	_, _ = cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodPost, Path: "/v1/deployment/fail/" + url.PathEscape(deployment.ID), Namespace: deployment.Namespace,
		Body: api.DeploymentFailRequest{DeploymentID: deployment.ID}, Needs: "submit-job", Repeat: cluster.Freely,
	})
}
