package acl

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// RoleDataSource is nomad_acl_role.
var RoleDataSource = generic.NewLookup(generic.Lookup[roleLookup]{
	Name: "acl_role", Subject: "id", Description: "Reads an ACL role.", Read: readRole, NullIfMissing: true,
	Attributes: map[string]schema.Attribute{
		"id": generic.Needed("The role's ID, which is not its name.", tfschema.StringRule("Invalid role ID", store.CheckUUID)),
	},
	Results: aboutRole,
})

var aboutRole = generic.Results{
	"id": "The role's ID.", "name": "The role's name.", "description": "The role's description.",
	"policies": "The role's policies.", "policies.name": "The policy's name.",
}

type roleLookup struct {
	ID          string                  `tfsdk:"id"`
	Name        string                  `tfsdk:"name"`
	Description string                  `tfsdk:"description"`
	Policies    generic.Set[policyLink] `tfsdk:"policies"`
}

func lookupOf(r store.Role) roleLookup {
	var m roleModel
	m.FromAPI(r)
	return roleLookup{r.ID, r.Name, r.Description, m.Policies}
}

func readRole(ctx context.Context, client cluster.Client, m *roleLookup) (*notice.Notice, error) {
	r, err := generic.Find(ctx, client, store.Roles, store.ObjectKey{Name: m.ID})
	*m = lookupOf(r)
	return nil, err
}

// RolesDataSource is nomad_acl_roles.
var RolesDataSource = generic.NewLookup(generic.Lookup[roleList]{
	Name: "acl_roles", Subject: "prefix", Description: "Lists ACL roles." + ownOnly, Read: readRoles,
	Attributes: map[string]schema.Attribute{
		"prefix": generic.Optional("What the roles' IDs, not their names, begin with. Default: anything."),
	},
	Results: generic.Results{"id": generic.AboutFixedID}.WithNested("acl_roles", "The roles, in the order of their IDs.", aboutRole),
})

type roleList struct {
	ID     string       `tfsdk:"id"`
	Prefix string       `tfsdk:"prefix"`
	Roles  []roleLookup `tfsdk:"acl_roles"`
}

func readRoles(ctx context.Context, client cluster.Client, m *roleList) (*notice.Notice, error) {
	roles, err := store.ListRoles(ctx, client)
	if err != nil {
		return nil, err
	}
	m.ID = "nomad-roles"
	for _, r := range roles {
		if strings.HasPrefix(r.ID, m.Prefix) {
			m.Roles = append(m.Roles, lookupOf(r))
		}
	}
	return warnIfShortened(ctx, client, "roles")
}
