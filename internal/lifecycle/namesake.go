package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/holder"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// uniqueName is empty unless the type has one, and the plan settles it.
func (t *objectType[M, T]) uniqueName(ctx context.Context, plan tftypes.Value) (index nomad.NameIndex[T], value T, name string) {
	index, indexed := t.Store.(nomad.NameIndex[T])
	if !indexed || t.Identity.namespaced && !membersOf(plan)[namespaceAttribute].IsKnown() {
		return nil, value, ""
	}
	value, _ = t.valueOf(ctx, plan) // The write reports what cannot be converted.
	return index, value, index.UniqueName(value)
}

// namesake is the live object that has the plan's unique name.
func (t *objectType[M, T]) namesake(ctx context.Context, client cluster.Client, plan tftypes.Value) (*nomad.Object[T], error) {
	if index, value, name := t.uniqueName(ctx, plan); name != "" {
		return index.Namesake(ctx, client, value)
	}
	return nil, nil
}

// forecastNamesake is forecastCreate where Nomad assigns the ID. Terraform drops its warnings in a replacement.
func (r *objectResource[M, T]) forecastNamesake(ctx context.Context, config, plan tftypes.Value) (diagnostics diag.Diagnostics) {
	if _, _, name := r.uniqueName(ctx, plan); name != "" && r.toBeCreated.Note(name, holder.NewID()) {
		diagnostics = Warnings(heldTwice(name))
	}
	live, err := r.namesake(ctx, r.Cluster.ForPlan(), plan)
	if live != nil {
		diagnostics.Append(Warnings(r.forecastTakeover(ctx, config, plan, live))...)
	}
	return append(diagnostics, r.WarnUnreachable(err)...)
}
