package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// ImportState takes a node's ID or its name. It takes no keys of meta: those that the configuration lacks would be removed.
func (r *nodeResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	given, byIdentity := r.BeginImport(ctx, req, resp), req.ID == ""
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	if resp.Deferred != nil {
		return
	}
	all, err := r.watchForPlan().Look(ctx)
	var n roster.Node
	if err == nil {
		n, err = toImport(all, given)
	}
	resp.Diagnostics.Append(session.Explain(err)...)
	if resp.Diagnostics.HasError() {
		return
	}
	byName := given == n.Name || byIdentity && hasOwnName(all, n)
	resp.Diagnostics.Append(describe(ctx, &resp.State, resp.Identity, n, byName)...)
	session.Private(ctx, resp.Private, &resp.Diagnostics).SetHolder(ledger.NewHolder())
}

func toImport(all roster.Nodes, idOrName string) (roster.Node, error) {
	if n := all.ByID(idOrName); n != nil {
		return *n, nil
	}
	namesakes := all.Where(func(n roster.Node) bool { return n.Name == idOrName })
	if present := namesakes.Present(); len(present) > 0 {
		namesakes = present
	}
	switch len(namesakes) {
	case 0:
		return roster.Node{}, notice.New("No node matches",
			"Nomad has no node %q. The import ID is a node's name or its whole ID.", idOrName)
	case 1:
		return namesakes[0], nil
	}
	return roster.Node{}, roster.Ambiguous(roster.Selector{Name: idOrName}, namesakes)
}

func hasOwnName(all roster.Nodes, n roster.Node) bool {
	named, err := toImport(all, n.Name)
	return err == nil && named.ID == n.ID
}

func describe(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, n roster.Node, byName bool) diag.Diagnostics {
	var model nodeModel
	diagnostics := state.SetAttribute(ctx, path.Root("id"), n.ID)
	diagnostics.Append(state.Get(ctx, &model)...)
	model.nodeResults = resultsOf(n)
	if byName {
		model.Name = types.StringValue(n.Name)
	} else {
		model.NodeID = model.ID
	}
	return append(diagnostics, model.save(ctx, state, identity)...)
}

// List is nomad_node in a query.
func List() list.ListResource { return &nodeResource{Frame: nodeFrame} }

var nodeListing = generic.Listing{Description: "Finds client nodes, except those that are down.", PrefixOf: "name"}

func (*nodeResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = nodeListing.Schema(false)
}

func (r *nodeResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var all roster.Nodes
	listing := nodeListing
	listing.Find = func(ctx context.Context, client cluster.Client, _, _ string) (found []store.ListedObject, err error) {
		all, err = r.roster.Watch(client).Look(ctx)
		for _, n := range all.Present() {
			found = append(found, store.ListedObject{ObjectKey: store.ObjectKey{Name: n.ID}, Label: n.Name})
		}
		return found, err
	}
	describeListed := func(_ cluster.Client, key store.ObjectKey, result *list.ListResult) (bool, error) {
		n, state := *all.ByID(key.Name), tfsdk.State(*result.Resource)
		result.Diagnostics = describe(ctx, &state, result.Identity, n, hasOwnName(all, n))
		if req.IncludeResource {
			result.Resource.Raw = state.Raw
		}
		return true, nil
	}
	stream.Results = listing.Results(ctx, r.Session, req, nodeTypeName, describeListed)
}
