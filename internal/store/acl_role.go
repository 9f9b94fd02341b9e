package store

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Roles is their store, and a NameIndex.
var Roles Store[Role] = roles{Named[Role]{
	Noun: "ACL role", Route: "/v1/acl/role", ReadNeeds: needsManagement + ", or this role", WriteNeeds: needsManagement,
	Text: func(r *Role) *string { return &r.Description },
}}

// A Role has an ID, and a name that is unique too.
type Role struct {
	ID                string `json:",omitempty"`
	Name, Description string
	Policies          []api.ACLRolePolicyLink
}

// ListRoles shows a client token only its own roles.
func ListRoles(ctx context.Context, client cluster.Client) ([]Role, error) {
	return cluster.Call[[]Role](ctx, client, cluster.Request{Path: "/v1/acl/roles", Needs: needsManagement})
}

// CheckRole refuses what Nomad would.
func CheckRole(r Role) error {
	if len(r.Policies) == 0 {
		return errors.New("a role needs at least one policy block")
	}
	return nil
}

type roles struct{ Named[Role] }

func (r roles) Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[Role], error) {
	if !cluster.IsUUID(key.Name) {
		// Nomad could take it for another route.
		return nil, nil
	}
	return r.Named.Get(ctx, client, key)
}

func (r roles) UniqueName(value Role) (thing ledger.Thing) {
	if value.Name != "" {
		thing.Name = r.Describe(ObjectKey{Name: value.Name})
	}
	return thing
}

func (r roles) Namesake(ctx context.Context, client cluster.Client, value Role) (*Object[Role], error) {
	live, err := Read[Role](ctx, client, ObjectKey{}, cluster.Request{
		Path: r.Route + "/name/" + url.PathEscape(value.Name), Needs: r.ReadNeeds,
	})
	if live != nil {
		live.Key.Name = live.Value.ID
	}
	return live, err
}

// Create can be repeated, since Nomad refuses a second role of the name.
func (r roles) Create(ctx context.Context, client cluster.Client, _ ObjectKey, value Role) (*Object[Role], error) {
	created, err := r.write(ctx, client, ObjectKey{}, nil, value, cluster.Freely)
	if created != nil {
		created.Key.Name = created.Value.ID
		return r.readBack(ctx, client, created, func(*Object[Role]) bool { return true }), nil
	}
	if !errors.Is(err, cluster.ErrNameTaken) {
		return nil, cmp.Or(err, cluster.ErrOutcomeUnknown)
	}
	if cluster.MayHaveLanded(err) {
		err = pollReplica(ctx, client, replicationLimit, func() (done bool, err error) {
			created, err = r.Namesake(ctx, client, value)
			return created != nil, err
		})
		if err != nil || created.holds(value) {
			return created, err
		}
	}
	return nil, notice.New("The ACL role exists already", "Nomad has another ACL role named %q, which this plan did not see. "+
		"Nothing was changed. Plan again to see how to import it, or choose another name.", value.Name)
}
