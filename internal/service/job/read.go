package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func (r *jobResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer finish(&resp.Diagnostics, &req.State.Raw)
	state := decode(ctx, req.State.Raw, &resp.Diagnostics)
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	prior, err := r.beginRefresh(&state, private)
	resp.Diagnostics.Append(session.Explain(err)...)
	if resp.Diagnostics.HasError() {
		return
	}
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		if prior.IsVacant() || r.refreshFromList(ctx, &state, prior) {
			return nil
		}
		status, err := deploy.Refresh(ctx, client, prior)
		if err == nil {
			err = state.readAllocationIDs(ctx, client)
		}
		if err != nil {
			return err
		}
		state.setStatus(status)
		prior.Record = status.Record
		return nil
	})
	state.Jobspec = types.StringValue(prior.MarkJobspec(private))
	r.endRefresh(state.key(), prior.Record, private)
	resp.Diagnostics.Append(state.encode(ctx, &resp.State.Raw)...)
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(state.key()))...)
}

// beginRefresh does all that needs no Nomad.
func (s *Shared) beginRefresh(state *jobModel, private record.Private) (deploy.Prior, error) {
	// The state of an import lacks these, and so may that of an older official provider.
	state.defaultedSwitches = state.withDefaults()
	state.Changes, state.ReplacementWarning = tfvalue.ListValue(nil), types.StringValue(replacementWarning)
	prior, err := deploy.RecordedPrior(s.stateOf(*state), private)
	if err != nil {
		return prior, err
	}
	prior.RefreshLocally(private)
	if prior.Files != nil {
		state.Files = tfvalue.MapValue(prior.Files)
	}
	return prior, nil
}

// refreshFromList reports false if the job has to be read by name.
func (s *Shared) refreshFromList(ctx context.Context, state *jobModel, prior deploy.Prior) bool {
	if state.ReadAllocationIDs.ValueBool() || !prior.ProvedByList() {
		return false
	}
	region := prior.Key.Region
	source := session.ListSource[stored.Key, stored.Listed]{
		Pages: func() []cluster.Pages[stored.Key, stored.Listed] { return stored.ListPages(region) },
	}
	listed, found := s.lists.Of(region).Find(ctx, s.Session, s.Cluster.ForPlan(), source, prior.Key)
	if !found || listed.Stamp != prior.Record.Seen.Stamp {
		return false
	}
	state.Status, state.StatusDescription = types.StringValue(listed.Status), types.StringValue(listed.StatusDescription)
	state.Stable = types.BoolValue(listed.Stable)
	return true
}

func (s *Shared) endRefresh(key stored.Key, remembered record.OfJob, private record.Private) {
	remembered.Seen.BesideFallback = s.anyLookupFellBack()
	s.deployer.NoteRefreshed(private, key, remembered)
}
