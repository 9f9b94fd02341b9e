package drain

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// attemptKey is in the meta of each drain that the provider starts. Its value tells one start from another.
const attemptKey = "terraform"

// WasByTerraform is false of nil.
func WasByTerraform(last *api.DrainMetadata) bool { return last != nil && last.Meta[attemptKey] != "" }

// start is never sent to a node that drains already, since Nomad would count the deadline anew.
func start(ctx context.Context, client cluster.Client, id string, s Settings) error {
	attempt := rand.Text()[:12]
	landed := func(ctx context.Context) (bool, error) {
		n, err := store.FindNode(ctx, client, id)
		if n == nil {
			return err == nil, err
		}
		return n.DrainStrategy != nil || n.LastDrain != nil && n.LastDrain.Meta[attemptKey] == attempt, nil
	}
	return send(ctx, client, id, cluster.AfterLooking(landed), api.NodeUpdateDrainRequest{
		DrainSpec: &api.DrainSpec{Deadline: s.Deadline, IgnoreSystemJobs: s.IgnoreSystemJobs},
		Meta:      map[string]string{"message": "drained by Terraform", attemptKey: attempt},
	})
}

func force(ctx context.Context, client cluster.Client, id string, s Settings) error {
	return send(ctx, client, id, cluster.Freely, api.NodeUpdateDrainRequest{
		DrainSpec: &api.DrainSpec{Deadline: -1, IgnoreSystemJobs: s.IgnoreSystemJobs},
	})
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

// unlessGone drops the error of a write to a node that Nomad no longer has.
func unlessGone(ctx context.Context, client cluster.Client, id string, err error) error {
	if err != nil && !cluster.IsUnavailable(err) && store.NodeIsGone(ctx, client, id) {
		return nil
	}
	return err
}
