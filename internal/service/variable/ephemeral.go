package variable

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// These serve the data source too.
const (
	aboutPath      = "The variable's path, such as `nomad/jobs/api`. Spaces and slashes at its ends are dropped."
	aboutNamespace = "The variable's namespace. Default: `default`."
	aboutItems     = "The variable's keys and values."
)

var (
	isPath      = lifecycle.StringRule("Invalid variable path", nomad.CheckVariablePath)
	isNamespace = lifecycle.StringRule("Invalid namespace name", nomad.CheckVariableNamespace)
)

// Ephemeral is the ephemeral nomad_variable.
var Ephemeral = lifecycle.NewEphemeral(lifecycle.EphemeralSpec[reading]{
	Name: "variable", Open: open,
	Schema: schema.Schema{
		MarkdownDescription: "Reads a variable's items, which reach neither state nor plan. It fails if the variable does not exist." + lifecycle.EphemeralAdvice,
		Attributes: map[string]schema.Attribute{
			"path":      schema.StringAttribute{Required: true, Validators: []validator.String{isPath}, MarkdownDescription: aboutPath},
			"namespace": schema.StringAttribute{Optional: true, Validators: []validator.String{isNamespace}, MarkdownDescription: aboutNamespace},
			"items":     schema.MapAttribute{Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: aboutItems},
		},
	},
})

type reading struct {
	Path      types.String      `tfsdk:"path"`
	Namespace types.String      `tfsdk:"namespace"`
	Items     map[string]string `tfsdk:"items"`
}

func (m *reading) key() nomad.Key { return variable{Path: m.Path, Namespace: m.Namespace}.key() }

func open(ctx context.Context, client cluster.Client, m *reading) (*notice.Notice, error) {
	found, err := lifecycle.Find(ctx, client, nomad.Variables, m.key())
	m.Items = found.Items
	return nil, err
}
