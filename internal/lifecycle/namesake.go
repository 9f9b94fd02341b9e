package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/holder"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// namesake is the live object that has the plan's unique name, for a type that has one.
func (t *objectType[M, T]) namesake(ctx context.Context, client cluster.Client, plan tftypes.Value) (*nomad.Object[T], error) {
	index, indexed := t.Store.(nomad.NameIndex[T])
	if name := stringOf(membersOf(plan)[t.Identity.unique]); indexed && name != "" {
		return index.ByName(ctx, client, name)
	}
	return nil, nil
}

// forecastNamesake is forecastCreate where Nomad assigns the ID. Terraform drops its warnings in a replacement.
func (r *objectResource[M, T]) forecastNamesake(ctx context.Context, config, plan tftypes.Value) (diagnostics diag.Diagnostics) {
	if name := stringOf(membersOf(plan)[r.Identity.unique]); name != "" {
		if name = r.Store.Describe(nomad.Key{Name: name}); r.toBeCreated.Note(name, holder.NewID()) {
			diagnostics = Warnings(heldTwice(name))
		}
	}
	live, err := r.namesake(ctx, r.Cluster.ForPlan(), plan)
	if live != nil {
		diagnostics.Append(Warnings(r.forecastTakeover(ctx, config, plan, live))...)
	}
	return append(diagnostics, r.WarnUnreachable(err)...)
}
