// Package job is the family of nomad_job, its lookups and its actions.
package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate"
)

// Resource is nomad_job. Each of its methods decodes, calls package deploy, and encodes. None holds a rule.
func Resource() resource.Resource { return &jobResource{} }

// jobResource has nothing shared until the provider is configured.
type jobResource struct{ *Shared }

var _ interface {
	generic.Complete
	resource.ResourceWithMoveState
	resource.ResourceWithValidateConfig
} = &jobResource{}

func (r *jobResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if data, ok := req.ProviderData.(SharedSource); ok {
		r.Shared = data.Jobs()
	}
}

func (*jobResource) MoveState(context.Context) []resource.StateMover { return migrate.Movers(typeName) }
