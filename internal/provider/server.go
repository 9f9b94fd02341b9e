package provider

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/function"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// A Server has every call that the provider answers. The plugin library finds those for lists and
// actions by type assertion, so a wrapper that is only a tfprotov6.ProviderServer would hide them.
type Server interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// wrapper is the one layer around the framework's server. By itself it answers for the functions, and that a resource is unchanged.
// For all other calls it migrates and unpacks what the CLI has kept, and packs what goes back.
type wrapper struct {
	Server
	provider *nomadProvider
	// resources gives the constructor of each type by its name.
	resources func() map[string]func() resource.Resource
	// invoking has a reader for each action that runs.
	invoking *sync.RWMutex
}

// A quickResource can answer that it is unchanged.
type quickResource interface {
	resource.ResourceWithConfigure
	// IsCurrent reports whether a state needs no upgrade.
	IsCurrent(*tfprotov6.UpgradeResourceStateRequest) bool
	// Open is given each upgraded state. Without a refresh, nothing else shows the provider a tainted resource.
	Open(ctx context.Context, upgraded *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error)
	// These two give nil in any doubt. What they have written to private state is then dropped.
	ReadUnchanged(context.Context, *tfprotov6.ReadResourceRequest, record.Private) *session.Unchanged
	PlanUnchanged(context.Context, *tfprotov6.PlanResourceChangeRequest, record.Private) *session.Unchanged
}

// A largeResource plans some attributes without a look at what the CLI has proposed for them.
type largeResource interface {
	TrimProposal(*tfprotov6.DynamicValue) *tfprotov6.DynamicValue
}

// NewServer returns the provider, on protocol 6.
func NewServer(version string) Server {
	p := &nomadProvider{version: version}
	framework, ok := providerserver.NewProtocol6(p)().(Server)
	if !ok {
		panic("this release of terraform-plugin-framework lacks a call that the provider needs")
	}
	return wrapper{Server: framework, provider: p, resources: sync.OnceValue(p.resourcesByName), invoking: &sync.RWMutex{}}
}

func (p *nomadProvider) resourcesByName() map[string]func() resource.Resource {
	ctx, byName := context.Background(), map[string]func() resource.Resource{}
	for _, newResource := range p.Resources(ctx) {
		var metadata resource.MetadataResponse
		newResource().Metadata(ctx, resource.MetadataRequest{}, &metadata)
		byName[metadata.TypeName] = newResource
	}
	return byName
}

// quick is nil for a type that always goes to the framework. Until the provider is configured, every type does.
func (w wrapper) quick(ctx context.Context, typeName string) quickResource {
	newResource, configured := w.resources()[typeName], w.provider.configured.Load()
	if newResource == nil || configured == nil {
		return nil
	}
	quick, ok := newResource().(quickResource)
	if !ok {
		return nil
	}
	quick.Configure(ctx, resource.ConfigureRequest{ProviderData: configured}, &resource.ConfigureResponse{})
	return quick
}

// GetProviderSchema adds what the framework does not know.
func (w wrapper) GetProviderSchema(
	ctx context.Context, req *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := w.Server.GetProviderSchema(ctx, req)
	if err != nil {
		return nil, err
	}
	markSecretArguments(resp.ActionSchemas)
	resp.Functions = function.Definitions()
	return resp, nil
}

// UpgradeResourceState passes on a state that needs no migration.
func (w wrapper) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (resp *tfprotov6.UpgradeResourceStateResponse, err error) {
	quick := w.quick(ctx, req.TypeName)
	if quick != nil && quick.IsCurrent(req) {
		resp = &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}
	} else {
		resp, err = withoutLoggers(ctx, w.Server.UpgradeResourceState, migrate.Request(req))
	}
	if err == nil && quick != nil && resp.UpgradedState != nil {
		resp.UpgradedState, err = quick.Open(ctx, resp.UpgradedState)
	}
	return resp, err
}

// ReadResource answers for a resource that a shared list shows to be unchanged.
func (w wrapper) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	private, problems := openPrivate(req.Private)
	if problems != nil {
		return &tfprotov6.ReadResourceResponse{Diagnostics: problems}, nil
	}
	if quick := w.quick(ctx, req.TypeName); quick != nil {
		edited := private.Clone()
		if same := quick.ReadUnchanged(ctx, req, record.In(edited)); same != nil {
			return &tfprotov6.ReadResourceResponse{
				NewState: same.State, NewIdentity: same.Identity, Private: edited.ForCLI(), Diagnostics: wireDiagnostics(same.Diagnostics),
			}, nil
		}
	}
	opened := *req
	opened.Private = private.ForFramework()
	resp, err := withoutLoggers(ctx, w.Server.ReadResource, &opened)
	if resp != nil {
		resp.Private = private.Updated(resp.Private).ForCLI()
	}
	return resp, err
}

// PlanResourceChange answers for a resource that has no edit.
func (w wrapper) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	private, problems := openPrivate(req.PriorPrivate)
	if problems != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: problems}, nil
	}
	quick := w.quick(ctx, req.TypeName)
	if quick != nil {
		edited := private.Clone()
		if same := quick.PlanUnchanged(ctx, req, record.In(edited)); same != nil {
			return &tfprotov6.PlanResourceChangeResponse{
				PlannedState: same.State, PlannedIdentity: req.PriorIdentity, PlannedPrivate: edited.ForCLI(),
				Diagnostics: wireDiagnostics(same.Diagnostics),
			}, nil
		}
	}
	opened := *req
	opened.PriorPrivate = private.ForFramework()
	if large, ok := quick.(largeResource); ok {
		opened.ProposedNewState = large.TrimProposal(req.ProposedNewState)
	}
	resp, err := withoutLoggers(ctx, w.Server.PlanResourceChange, &opened)
	if resp != nil {
		resp.PlannedPrivate = private.Updated(resp.PlannedPrivate).ForCLI()
	}
	return resp, err
}

// ApplyResourceChange only converts private state.
func (w wrapper) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	private, problems := openPrivate(req.PlannedPrivate)
	if problems != nil {
		return &tfprotov6.ApplyResourceChangeResponse{NewState: req.PriorState, Private: req.PlannedPrivate, Diagnostics: problems}, nil
	}
	opened := *req
	opened.PlannedPrivate = private.ForFramework()
	resp, err := withoutLoggers(ctx, w.Server.ApplyResourceChange, &opened)
	if resp != nil {
		private = private.Updated(resp.Private)
		record.In(private).DropPlanned()
		resp.Private = private.ForCLI()
	}
	return resp, err
}

// MoveResourceState only converts private state, which may be this provider's under another source address.
func (w wrapper) MoveResourceState(
	ctx context.Context, req *tfprotov6.MoveResourceStateRequest,
) (*tfprotov6.MoveResourceStateResponse, error) {
	private, problems := openPrivate(req.SourcePrivate)
	if problems != nil {
		return &tfprotov6.MoveResourceStateResponse{Diagnostics: problems}, nil
	}
	opened := *req
	opened.SourcePrivate = private.ForFramework()
	resp, err := w.Server.MoveResourceState(ctx, &opened)
	if resp != nil {
		resp.TargetPrivate = private.Updated(resp.TargetPrivate).ForCLI()
	}
	return resp, err
}

// openPrivate gives it in today's format.
func openPrivate(data []byte) (record.Wire, []*tfprotov6.Diagnostic) {
	private, err := record.Decode(data)
	if err != nil {
		return private, wireDiagnostics(session.Explain(err))
	}
	migrate.Private(private)
	return private, nil
}

// wireDiagnostics is for those that point to no attribute.
func wireDiagnostics(diagnostics diag.Diagnostics) (wire []*tfprotov6.Diagnostic) {
	for _, d := range diagnostics {
		severity := tfprotov6.DiagnosticSeverityWarning
		if d.Severity() == diag.SeverityError {
			severity = tfprotov6.DiagnosticSeverityError
		}
		wire = append(wire, &tfprotov6.Diagnostic{Severity: severity, Summary: d.Summary(), Detail: d.Detail()})
	}
	return wire
}
