package job

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/list"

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
	describe := func(client cluster.Client, found store.ObjectKey, result *list.ListResult) (bool, error) {
		key := stored.Key{ID: found.Name, Namespace: found.Namespace}
		if err := stored.CheckID(key.ID); err != nil {
			result.Diagnostics = session.Warnings(notice.New("The list leaves out "+key.Brief(), "%v.", err))
			return false, nil
		}
		if !req.IncludeResource {
			result.Diagnostics = result.Identity.Set(ctx, identityOf(key))
			return true, nil
		}
		return describeWhole(ctx, client, key, result)
	}
	stream.Results = listing.Results(ctx, r.Session, req, typeName, describe)
}

// describeWhole reports false for a job that has gone since it was listed, or that cannot be adopted in this way.
func describeWhole(ctx context.Context, client cluster.Client, key stored.Key, result *list.ListResult) (bool, error) {
	live, err := stored.Get(ctx, client, key)
	if !live.Runs() {
		return false, err
	}
	state := decode(ctx, filledWith(nil), &result.Diagnostics)
	err = state.adopt(ctx, client, live, &result.Diagnostics)
	if errors.Is(err, stored.ErrSecret) {
		result.Diagnostics = session.Warnings(notice.New("The list leaves out "+key.Brief(), "Terraform has deployed it with "+
			"hcl2.vars_wo, so its jobspec would hold those secrets. To adopt it, write its resource and an import block by hand."))
		return false, nil
	}
	if err != nil {
		return false, err
	}
	state.defaultedSwitches = state.withDefaults()
	state.setJob(live, exposure{})
	result.Diagnostics.Append(result.Resource.Set(ctx, state)...)
	result.Diagnostics.Append(result.Identity.Set(ctx, identityOf(live.Key()))...)
	return true, nil
}
