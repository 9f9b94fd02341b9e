package generic

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// listable is the generic resource, which is its own list resource.
type listable interface {
	list.ListResourceWithConfigure
	hasListing() bool
}

// Lists gives a list resource for each of these whose definition has a listing.
func Lists(resources []func() resource.Resource) (lists []func() list.ListResource) {
	for _, newResource := range resources {
		if r, ok := newResource().(listable); ok && r.hasListing() {
			lists = append(lists, func() list.ListResource {
				fresh, _ := newResource().(listable)
				return fresh
			})
		}
	}
	return lists
}

func (r *objectResource[M, T]) hasListing() bool { return r.Listing != nil }

func (r *objectResource[M, T]) ListResourceConfigSchema(
	_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse,
) {
	resp.Schema = r.Listing.Schema(r.Identity.namespaced)
}

func (r *objectResource[M, T]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	listing := *r.Listing
	listing.Find = func(ctx context.Context, client cluster.Client, namespace, prefix string) ([]store.ListedObject, error) {
		found, err := r.Listing.Find(ctx, client, namespace, prefix)
		return slices.DeleteFunc(found, func(f store.ListedObject) bool { return r.Store.Origin(f.ObjectKey) != store.Created }), err
	}
	describe := func(client cluster.Client, key store.ObjectKey, result *list.ListResult) (bool, error) {
		r.Identity.set(ctx, result.Identity, key)
		if !req.IncludeResource {
			return true, nil
		}
		return r.describeWhole(ctx, client, key, result)
	}
	stream.Results = listing.Results(ctx, r.Session, req, r.typeName(), describe)
}

// describeWhole reports false for an object that has gone since it was listed.
func (r *objectResource[M, T]) describeWhole(
	ctx context.Context, client cluster.Client, key store.ObjectKey, result *list.ListResult,
) (bool, error) {
	live, err := r.Store.Get(ctx, client, key)
	if live == nil {
		return false, err
	}
	blank := tfvalue.WithMembers(r.shape().blank(result.Resource.Raw.Type()), r.Identity.members(key))
	state, err := r.imported(ctx, blank, live)
	// The CLI prints a result whole under -json.
	result.Resource.Raw = r.shape().withoutSecrets(state)
	return true, err
}
