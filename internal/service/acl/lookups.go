package acl

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// What the family's data sources share.

const (
	nullIfMissing = " If Nomad has none, each attribute is null, and a warning says so."
	ownOnly       = " A client token is shown only its own, and a warning says so."
)

func lookup[M any](name, description string, attributes map[string]schema.Attribute,
	read func(context.Context, cluster.Client, *M) (*notice.Notice, error),
) func() datasource.DataSource {
	spec := lifecycle.DataSourceSpec[M]{
		Name: name,
		Schema: func(context.Context) schema.Schema {
			return schema.Schema{MarkdownDescription: description, Attributes: attributes}
		},
		Read: func(ctx context.Context, connection *cluster.Cluster, model *M) (*notice.Notice, error) {
			return read(ctx, connection.Within(lifecycle.DefaultReadTimeout), model)
		},
	}
	return func() datasource.DataSource { return lifecycle.NewDataSource(spec) }
}

func text(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func fixedID() schema.Attribute { return text("A constant, which says nothing of the result.") }

func prefix(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

// objectOf has these strings, beside the other attributes.
func objectOf(others map[string]attr.Type, texts ...string) types.ObjectType {
	all := map[string]attr.Type{}
	maps.Copy(all, others)
	for _, name := range texts {
		all[name] = types.StringType
	}
	return types.ObjectType{AttrTypes: all}
}

// warnIfShortened speaks up where Nomad does not: it answers a client token with a part of the list.
func warnIfShortened(ctx context.Context, client cluster.Client, plural string) (*notice.Notice, error) {
	own, err := client.Self(ctx)
	// Older releases refuse to show a client without a token its own.
	if err != nil && !cluster.IsDenied(err) || own.Type == nomad.Management {
		return nil, err
	}
	return notice.New("The list may be incomplete", "Nomad shows this token only its own %s. To list them all, use a management token.", plural), nil
}
