package variable

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// These serve the data source too.
const (
	aboutPath      = "The variable's path, such as `nomad/jobs/api`. Spaces and slashes at its ends are dropped."
	aboutNamespace = "The variable's namespace. Default: `default`."
	aboutItems     = "The variable's keys and values."
)

var (
	isPath      = tfschema.StringRule("Invalid variable path", store.CheckVariablePath)
	isNamespace = tfschema.StringRule("Invalid namespace name", store.CheckVariableNamespace)
)

// Ephemeral is the ephemeral nomad_variable.
var Ephemeral = generic.NewEphemeral(generic.EphemeralDefinition[variableResult]{
	Name: "variable", Open: open,
	Schema: schema.Schema{
		MarkdownDescription: "Reads a variable's items, which reach neither state nor plan. It fails if the variable does not exist." +
			generic.EphemeralAdvice,
		Attributes: map[string]schema.Attribute{
			"path": schema.StringAttribute{Required: true, Validators: []validator.String{isPath}, MarkdownDescription: aboutPath},
			"namespace": schema.StringAttribute{
				Optional: true, Validators: []validator.String{isNamespace}, MarkdownDescription: aboutNamespace,
			},
			"items": schema.MapAttribute{
				Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: aboutItems,
			},
		},
	},
})

type variableResult struct {
	Path      types.String      `tfsdk:"path"`
	Namespace types.String      `tfsdk:"namespace"`
	Items     map[string]string `tfsdk:"items"`
}

func (m *variableResult) key() store.ObjectKey {
	return variableModel{Path: m.Path, Namespace: m.Namespace}.key()
}

func open(ctx context.Context, client cluster.Client, m *variableResult) (*notice.Notice, error) {
	found, err := generic.Find(ctx, client, store.Variables, m.key())
	m.Items = found.Items
	return nil, err
}
