package variable

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// DataSource is nomad_variable.
var DataSource = generic.NewLookup(generic.Lookup[variableLookup]{
	Name: "variable", Read: read,
	Description: "Reads a variable, and puts its items into the state, which the ephemeral `nomad_variable` avoids. " +
		"It fails if there is none.",
	Attributes: map[string]schema.Attribute{
		"path":      generic.Needed(aboutPath, isPath),
		"namespace": generic.Defaulted(aboutNamespace, isNamespace),
		"items":     schema.MapAttribute{Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: aboutItems},
	},
	Results: generic.Results{"id": "The variable's `PATH@NAMESPACE`."},
})

type variableLookup struct {
	ID string `tfsdk:"id"`
	variableResult
}

func read(ctx context.Context, client cluster.Client, m *variableLookup) (*notice.Notice, error) {
	key := m.key()
	m.ID, m.Namespace = key.Name+"@"+key.Namespace, types.StringValue(key.Namespace)
	return open(ctx, client, &m.variableResult)
}
