package variable

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// DataSource is nomad_variable.
var DataSource = generic.NewLookup(generic.Lookup[variableLookup]{
	Name: "variable", Read: read, Attributes: lookupAttributes(generic.Defaulted(aboutNamespace, isNamespace)),
	Description: "Reads a variable, and puts its items into the state, which the ephemeral `nomad_variable` avoids. " +
		"It fails if there is none.",
	Results: generic.Results{"id": "The variable's `PATH@NAMESPACE`."},
})

// Ephemeral is the ephemeral nomad_variable.
var Ephemeral = generic.NewEphemeral(generic.Lookup[variableLookup]{
	Name: "variable", Read: read, Attributes: lookupAttributes(tfschema.PlainString(aboutNamespace, isNamespace)),
	Description: "Reads a variable's items, which reach neither state nor plan. It fails if the variable does not exist.",
})

func lookupAttributes(namespace schema.Attribute) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"path": tfschema.RequiredString(aboutPath, isPath), "namespace": namespace,
		"items": schema.MapAttribute{
			Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: "The variable's keys and values.",
		},
	}
}

type variableLookup struct {
	ID, Path, Namespace string
	Items               map[string]string
}

func read(ctx context.Context, client cluster.Client, m *variableLookup) (*notice.Notice, error) {
	key := keyOf(m.Path, m.Namespace)
	found, err := generic.Find(ctx, client, store.Variables, key)
	m.ID, m.Namespace, m.Items = key.Name+"@"+key.Namespace, key.Namespace, found.Items
	return nil, err
}
