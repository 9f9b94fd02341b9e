package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Complete has what each resource needs. The framework finds these by type assertion, so a misspelt method would only go missing.
type Complete interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
}

// A Frame gives its name and its identity to a resource that stands for no object in Nomad, and so has methods of its own.
type Frame struct {
	TypeName string
	// Identity is the attribute of the state that is also the identity and the import ID.
	Identity, AboutIdentity string
	MutableIdentity         bool
}

// Metadata implements resource.Resource.
func (f Frame) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = f.TypeName, f.MutableIdentity
}

// IdentitySchema implements resource.ResourceWithIdentity.
func (f Frame) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		f.Identity: identityschema.StringAttribute{RequiredForImport: true, Description: f.AboutIdentity},
	}
}

// BeginImport gives the import's ID or identity, and puts that into the state.
func (f Frame) BeginImport(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) string {
	given := req.ID
	if given == "" && req.Identity != nil {
		given = tfvalue.StringOf(tfvalue.MembersOf(req.Identity.Raw)[f.Identity])
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(f.Identity), given)...)
	return given
}

// Save sets the state of a resource with a Frame, and the identity that follows from it.
func Save[M any](ctx context.Context, model M, state *tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	diagnostics := state.Set(ctx, model)
	for name := range identity.Schema.GetAttributes() {
		// The framework refuses an identity that is null, even from a read that is deferred.
		diagnostics.Append(identity.SetAttribute(ctx, path.Root(name), tfvalue.StringOf(tfvalue.MembersOf(state.Raw)[name]))...)
	}
	return diagnostics
}
