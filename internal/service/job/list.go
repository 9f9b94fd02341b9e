package job

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// List is nomad_job in a query.
func List() list.ListResource { return &jobResource{} }

var listing = generic.Listing{
	Find: findJobs, PrefixOf: "id",
	Description: "Finds jobs, except those that are stopped, and those that a periodic or parameterized job has launched. " +
		"No configuration is generated for a job that was deployed with `hcl2.vars_wo`.",
}

func findJobs(ctx context.Context, client cluster.Client, namespace, prefix string) (found []store.ListedObject, err error) {
	keys, err := stored.Adoptable(ctx, client, namespace, prefix)
	for _, key := range keys {
		found = append(found, store.ListedObject{ObjectKey: store.ObjectKey{Name: key.ID, Namespace: key.Namespace}, Label: key.ID})
	}
	return found, err
}

func (*jobResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = listing.Schema(true)
}

func (r *jobResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	stream.Results = listing.Results(ctx, r.Session, req, typeName,
		func(client cluster.Client, found store.ObjectKey, result *list.ListResult) (bool, error) {
			key := stored.Key{ID: found.Name, Namespace: found.Namespace}
			if err := stored.CheckID(key.ID); err != nil {
				result.Diagnostics = session.Warnings(notice.New("The list leaves out "+subject(key), "%v.", err))
				return false, nil
			}
			if !req.IncludeResource {
				result.Diagnostics = result.Identity.Set(ctx, identityOf(key))
				return true, nil
			}
			live, err := stored.Get(ctx, client, key)
			if !live.Runs() {
				return false, err
			}
			state := decode(ctx, blankState().Raw, &result.Diagnostics)
			if err := state.adopt(ctx, client, live, &result.Diagnostics); errors.Is(err, stored.ErrSecret) {
				result.Diagnostics = session.Warnings(notice.New("The list leaves out "+subject(key), "Terraform has deployed it with "+
					"hcl2.vars_wo, so its jobspec would hold those secrets. To adopt it, write its resource and an import block by hand."))
				return false, nil
			} else if err != nil {
				return false, err
			}
			state.defaultedSwitches = state.withDefaults()
			state.setJob(live, false)
			result.Diagnostics.Append(result.Resource.Set(ctx, state)...)
			result.Diagnostics.Append(result.Identity.Set(ctx, identityOf(live.Key()))...)
			return true, nil
		})
}

func blankState() tfsdk.State {
	return tfsdk.State{Schema: resourceSchema(), Raw: filledWith(nil)}
}

// filledWith is a job in which each attribute is nil, or tftypes.UnknownValue.
func filledWith(value any) tftypes.Value {
	members := map[string]tftypes.Value{}
	for name, typ := range resourceType().AttributeTypes {
		members[name] = tftypes.NewValue(typ, value)
	}
	return tftypes.NewValue(resourceType(), members)
}
