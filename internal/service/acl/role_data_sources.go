package acl

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

var policyLinkType = objectOf(nil, "name")

// RoleDataSource is nomad_acl_role.
var RoleDataSource = lookup("acl_role", "Reads an ACL role."+nullIfMissing, map[string]schema.Attribute{
	"id": schema.StringAttribute{
		Required: true, Validators: []validator.String{lifecycle.StringRule("Invalid role ID", nomad.CheckUUID)}, MarkdownDescription: "The role's ID, which is not its name.",
	},
	"name":        text("The role's name."),
	"description": text("The role's description."),
	"policies":    schema.SetAttribute{Computed: true, ElementType: policyLinkType, MarkdownDescription: "The `name` of each of the role's policies."},
}, readRole)

type roleLookup struct {
	ID          types.String `tfsdk:"id"`
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Policies    []policyLink `tfsdk:"policies"`
}

func lookupOf(r nomad.Role) roleLookup {
	var m role
	m.FromAPI(r)
	return roleLookup{types.StringValue(r.ID), m.Name, m.Description, m.Policies}
}

func readRole(ctx context.Context, client cluster.Client, m *roleLookup) (*notice.Notice, error) {
	key := nomad.Key{Name: m.ID.ValueString()}
	live, err := nomad.Roles.Get(ctx, client, key)
	if err != nil {
		return nil, err
	}
	if live == nil {
		*m = roleLookup{}
		return lifecycle.Missing(nomad.Roles.Describe(key)), nil
	}
	*m = lookupOf(live.Value)
	return nil, nil
}

// RolesDataSource is nomad_acl_roles.
var RolesDataSource = lookup("acl_roles", "Lists ACL roles."+ownOnly, map[string]schema.Attribute{
	"prefix": prefix("What the roles' IDs, not their names, begin with. Default: anything."),
	"id":     fixedID(),
	"acl_roles": schema.ListAttribute{
		Computed: true, ElementType: objectOf(map[string]attr.Type{"policies": types.SetType{ElemType: policyLinkType}}, "id", "name", "description"),
		MarkdownDescription: "The `id`, `name`, `description` and `policies` of each role, in the order of their IDs.",
	},
}, readRoles)

type roleList struct {
	ID     types.String `tfsdk:"id"`
	Prefix types.String `tfsdk:"prefix"`
	Roles  []roleLookup `tfsdk:"acl_roles"`
}

func readRoles(ctx context.Context, client cluster.Client, m *roleList) (*notice.Notice, error) {
	roles, err := nomad.ListRoles(ctx, client)
	if err != nil {
		return nil, err
	}
	m.ID, m.Roles = types.StringValue("nomad-roles"), []roleLookup{}
	for _, r := range roles {
		if strings.HasPrefix(r.ID, m.Prefix.ValueString()) {
			m.Roles = append(m.Roles, lookupOf(r))
		}
	}
	return warnIfShortened(ctx, client, "roles")
}
