package variable

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Ephemeral is the ephemeral nomad_variable.
var Ephemeral = lifecycle.NewEphemeral(lifecycle.EphemeralSpec[reading]{
	Name: "variable", Open: open,
	Schema: schema.Schema{
		MarkdownDescription: "Reads a variable's items, which reach neither state nor plan. It fails if the variable does not exist." + lifecycle.EphemeralAdvice,
		Attributes: map[string]schema.Attribute{
			"path": schema.StringAttribute{
				Required: true, Validators: []validator.String{lifecycle.StringRule("Invalid variable path", nomad.CheckVariablePath)},
				MarkdownDescription: "The variable's path, such as `nomad/jobs/api`. Spaces and slashes at its ends are dropped.",
			},
			"namespace": schema.StringAttribute{
				Optional: true, Validators: []validator.String{lifecycle.StringRule("Invalid namespace name", nomad.CheckVariableNamespace)},
				MarkdownDescription: "The variable's namespace. Default: `default`.",
			},
			"items": schema.MapAttribute{Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: "The variable's keys and values."},
		},
	},
})

type reading struct {
	Path      types.String      `tfsdk:"path"`
	Namespace types.String      `tfsdk:"namespace"`
	Items     map[string]string `tfsdk:"items"`
}

func open(ctx context.Context, client cluster.Client, m *reading) (*notice.Notice, error) {
	key := variable{Path: m.Path, Namespace: m.Namespace}.key()
	live, err := nomad.Variables.Get(ctx, client, key)
	if live == nil {
		return nil, cmp.Or[error](err, lifecycle.NotFoundError(nomad.Variables.Describe(key)))
	}
	m.Items = live.Value.Items
	return nil, nil
}
