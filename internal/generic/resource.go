package generic

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// objectResource is the generic resource.
type objectResource[M, T any] struct {
	session.Connected
	*objectType[M, T]
}

var _ interface {
	Complete
	resource.ResourceWithMoveState
	resource.ResourceWithUpgradeState
} = &objectResource[struct{}, struct{}]{}

func (r *objectResource[M, T]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName()
	// An update makes such an object again on a new cluster, under a new ID.
	resp.ResourceBehavior.MutableIdentity = r.Identity.assigned
}

func (r *objectResource[M, T]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema()
}

func (r *objectResource[M, T]) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = r.Identity.schema(strings.NewReplacer("_", " ", "acl", "ACL", "csi", "CSI").Replace(r.Name))
}

func (r *objectResource[M, T]) MoveState(context.Context) []resource.StateMover {
	if r.Formerly != "" {
		return migrate.Movers(r.typeName(), typePrefix+r.Formerly)
	}
	return migrate.Movers(r.typeName())
}

func (r *objectResource[M, T]) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return migrate.Upgraders(r.typeName(), r.schema())
}
