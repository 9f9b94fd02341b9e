package acctest

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Twins are two providers with one configuration, for a test that compares their answers.
// One provider would take the second call about a resource for that of a second holder.
type Twins struct {
	tfprotov6.ProviderServer
	Twin tfprotov6.ProviderServer
}

// ValidateProviderConfig goes to both.
func (t Twins) ValidateProviderConfig(
	ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	if _, err := t.Twin.ValidateProviderConfig(ctx, req); err != nil {
		return nil, err
	}
	return t.ProviderServer.ValidateProviderConfig(ctx, req)
}

// ConfigureProvider goes to both.
func (t Twins) ConfigureProvider(
	ctx context.Context, req *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	if _, err := t.Twin.ConfigureProvider(ctx, req); err != nil {
		return nil, err
	}
	return t.ProviderServer.ConfigureProvider(ctx, req)
}

// A DeadEnd stands in for the framework, to show whether a shortcut passes a request on.
type DeadEnd struct{ tfprotov6.ProviderServer }

// UpgradeResourceState answers nil.
func (DeadEnd) UpgradeResourceState(
	context.Context, *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return nil, nil
}

// ReadResource answers nil.
func (DeadEnd) ReadResource(context.Context, *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return nil, nil
}

// PlanResourceChange answers nil.
func (DeadEnd) PlanResourceChange(context.Context, *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return nil, nil
}
