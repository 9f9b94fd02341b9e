package acl

import (
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// RoleResource is nomad_acl_role.
var RoleResource = generic.NewResource(generic.Definition[roleModel, store.Role]{
	Name: "acl_role", Schema: roleSchema, Store: store.Roles, Identity: generic.ServerAssigned(),
	Rules:   generic.Rules[roleModel, store.Role]{Check: store.CheckRole},
	Catalog: store.RoleCatalog,
	Listing: &generic.Listing{Find: store.RoleCatalog.Find, PrefixOf: "name", Description: "Finds ACL roles."},
})

func roleSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "An ACL role: a set of policies that tokens and binding rules can refer to.",
		Attributes: map[string]schema.Attribute{
			"name": tfschema.RequiredString("The role's name: letters, digits and hyphens. "+
				"No two roles share one, and a new one keeps the `id`.", isName),
			"description": tfschema.OptionalString("A description of the role, shown in Nomad's UI and CLI. At most 256 bytes.",
				isDescription),
		},
		Blocks: map[string]schema.Block{"policy": schema.SetNestedBlock{
			MarkdownDescription: "A policy of the role. At least one block, in any order.",
			NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"name": tfschema.RequiredString("The name of the policy, which has to exist."),
			}},
		}},
	}
}

type roleModel struct {
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Policies    []policyLink `tfsdk:"policy"`
}

type policyLink struct {
	Name types.String `tfsdk:"name"`
}

func (m *roleModel) ToAPI() (store.Role, error) {
	r := store.Role{Name: m.Name.ValueString(), Description: m.Description.ValueString()}
	for _, link := range m.Policies {
		r.Policies = append(r.Policies, api.ACLRolePolicyLink{Name: link.Name.ValueString()})
	}
	return r, nil
}

func (m *roleModel) FromAPI(r store.Role) {
	*m = roleModel{Name: types.StringValue(r.Name), Description: types.StringValue(r.Description), Policies: []policyLink{}}
	for _, link := range r.Policies {
		m.Policies = append(m.Policies, policyLink{types.StringValue(link.Name)})
	}
}
