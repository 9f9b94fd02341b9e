package generic

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const prefixAttribute = "prefix"

// A Listing states what is a list resource's own.
type Listing struct {
	Description string
	Find        store.Finder
	// PrefixOf is the argument that a label stands for. Without it, the list has no prefix.
	PrefixOf string
}

// Schema is that of the list block's config.
func (l Listing) Schema(namespaced bool) schema.Schema {
	attributes := map[string]schema.Attribute{}
	if l.PrefixOf != "" {
		attributes[prefixAttribute] = schema.StringAttribute{
			Optional: true, MarkdownDescription: "Finds only those whose `" + l.PrefixOf + "` begins with this.",
		}
	}
	if namespaced {
		attributes[namespaceAttribute] = schema.StringAttribute{
			Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
			MarkdownDescription: "The namespace, or `*` for all that the token may see. Default: `NOMAD_NAMESPACE`, or else `default`.",
		}
	}
	return schema.Schema{MarkdownDescription: l.Description, Attributes: attributes}
}

// A Describer sets a result's identity, and its resource if the request asks for that. It reports false for a thing that is to be left out.
type Describer func(client cluster.Client, key store.ObjectKey, result *list.ListResult) (bool, error)

// Results answers a query, in an order that stays the same. Unlike a plan, it needs the cluster.
func (l Listing) Results(
	ctx context.Context, s *session.Session, req list.ListRequest, typeName string, describe Describer,
) iter.Seq[list.ListResult] {
	config, client := tfvalue.MembersOf(req.Config.Raw), s.Cluster.ForPlan()
	namespace := cmp.Or(tfvalue.StringOf(config[namespaceAttribute]), s.Cluster.Namespace(), api.DefaultNamespace)
	prefix := tfvalue.StringOf(config[prefixAttribute])
	found, err := l.Find(ctx, client, namespace, prefix)
	if err != nil {
		return list.ListResultsStreamDiagnostics(session.Explain(err))
	}
	found = slices.DeleteFunc(found, func(f store.ListedObject) bool { return !strings.HasPrefix(f.Label, prefix) })
	slices.SortFunc(found, func(a, b store.ListedObject) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Label, b.Label), strings.Compare(a.Name, b.Name))
	})

	return func(push func(list.ListResult) bool) {
		// This comes first, because Terraform stops reading at the limit, and says nothing.
		if req.Limit > 0 && int64(len(found)) > req.Limit {
			incomplete := notice.New("The list of "+typeName+" is incomplete",
				"Nomad has %d, and the list block takes only %d. Raise its limit argument.", len(found), req.Limit)
			if !push(list.ListResult{Diagnostics: session.Warnings(incomplete)}) {
				return
			}
		}
		for _, f := range found {
			result := req.NewListResult(ctx)
			result.DisplayName = displayName(f)
			switch listed, err := describe(client, f.ObjectKey, &result); {
			case err != nil:
				push(list.ListResult{Diagnostics: session.Explain(fmt.Errorf("reading %s %s: %w", typeName, result.DisplayName, err))})
				return
			case !listed:
				result = list.ListResult{Diagnostics: result.Diagnostics}
			}
			if (result.Identity != nil || len(result.Diagnostics) > 0) && !push(result) {
				return
			}
		}
	}
}

func displayName(f store.ListedObject) string {
	return strings.TrimSuffix(cmp.Or(f.Label, f.Name)+"@"+f.Namespace, "@")
}
