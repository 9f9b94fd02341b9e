package acl

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// RoleDataSource is nomad_acl_role.
var RoleDataSource = generic.NewLookup(generic.Lookup[store.Role]{
	Name: "acl_role", Subject: "id", Description: "Reads an ACL role.", Read: readRole, NullIfMissing: true,
	Attributes: map[string]schema.Attribute{
		"id": tfschema.RequiredString("The role's ID, which is not its name.", tfschema.StringRule("Invalid role ID", store.CheckUUID)),
	},
	Results: aboutRole, Sets: []string{"policies"},
})

var aboutRole = generic.Results{
	"id": "The role's ID.", "name": "The role's name.", "description": "The role's description.",
	"policies": "The role's policies.", "policies.name": "The policy's name.",
}

func readRole(ctx context.Context, client cluster.Client, m *store.Role) (_ *notice.Notice, err error) {
	*m, err = generic.Find(ctx, client, store.Roles, store.ObjectKey{Name: m.ID})
	return nil, err
}

// RolesDataSource is nomad_acl_roles.
var RolesDataSource = generic.NewLookup(generic.Lookup[roleList]{
	Name: "acl_roles", Subject: "prefix", Description: "Lists ACL roles." + ownOnly, Read: readRoles,
	Attributes: map[string]schema.Attribute{
		"prefix": tfschema.PlainString("What the roles' IDs, not their names, begin with. Default: anything."),
	},
	Results: generic.Results{"id": generic.AboutFixedID}.WithNested("acl_roles", "The roles, in the order of their IDs.", aboutRole),
	Sets:    []string{"acl_roles.policies"},
})

type roleList struct {
	ID, Prefix string
	ACLRoles   []store.Role
}

func readRoles(ctx context.Context, client cluster.Client, m *roleList) (*notice.Notice, error) {
	roles, err := store.ListRoles(ctx, client)
	if err != nil {
		return nil, err
	}
	m.ID = "nomad-roles"
	m.ACLRoles = slices.DeleteFunc(roles, func(r store.Role) bool { return !strings.HasPrefix(r.ID, m.Prefix) })
	return warnIfShortened(ctx, client, "roles")
}
