package session

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// An Outcome is where a create or an update leaves its results.
type Outcome struct {
	State       *tfsdk.State
	Identity    *tfsdk.ResourceIdentity
	Private     record.Private
	Diagnostics *diag.Diagnostics
}

// Warn leaves out the notices that are nil.
func (o Outcome) Warn(notices ...*notice.Notice) { o.Diagnostics.Append(Warnings(notices...)...) }

// OutcomeOfCreate points into the response.
func OutcomeOfCreate(ctx context.Context, resp *resource.CreateResponse) Outcome {
	return Outcome{&resp.State, resp.Identity, Private(ctx, resp.Private, &resp.Diagnostics), &resp.Diagnostics}
}

// OutcomeOfUpdate points into the response.
func OutcomeOfUpdate(ctx context.Context, resp *resource.UpdateResponse) Outcome {
	return Outcome{&resp.State, resp.Identity, Private(ctx, resp.Private, &resp.Diagnostics), &resp.Diagnostics}
}
