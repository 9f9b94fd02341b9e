// Package provider holds the provider block, the list of types, and the wrapper around the framework's server.
package provider

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/acl"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/endpoint"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/governance"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/namespace"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/node"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/operator"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/variable"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/volume"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/workload"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// Address is the provider's source address.
const Address = "registry.terraform.io/terraformprovidernomad/nomad"

type nomadProvider struct {
	version string
	// configured is nil until Configure.
	configured atomic.Pointer[configuration]
	// validated means that the CLI has had the provider block checked in this process.
	validated atomic.Bool
}

func (p *nomadProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "nomad", p.version
}

func (p *nomadProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		acl.AuthMethodResource,
		acl.BindingRuleResource,
		acl.BootstrapResource,
		acl.PolicyResource,
		acl.RoleResource,
		acl.TokenResource,
		endpoint.Resource,
		job.Resource,
		namespace.Resource,
		node.GroupResource,
		node.PoolResource,
		node.Resource,
		operator.SchedulerResource,
		governance.QuotaResource,
		governance.SentinelResource,
		variable.Resource,
		volume.CSIResource,
		volume.CSIRegistrationResource,
		volume.DeprecatedCSIResource,
		volume.DeprecatedRegistrationResource,
		volume.HostResource,
		volume.HostRegistrationResource,
	}
}

func (p *nomadProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		acl.KeysDataSource,
		acl.PoliciesDataSource,
		acl.PolicyDataSource,
		acl.RoleDataSource,
		acl.RolesDataSource,
		acl.TokenDataSource,
		acl.TokensDataSource,
		job.CountDataSource,
		job.DataSource,
		job.ParserDataSource,
		namespace.DataSource,
		namespace.ListDataSource,
		node.DataSource,
		node.DatacentersDataSource,
		node.ListDataSource,
		node.PoolDataSource,
		node.PoolsDataSource,
		operator.RegionsDataSource,
		operator.SchedulerDataSource,
		operator.ServersDataSource,
		variable.DataSource,
		volume.HostDataSource,
		volume.ListDataSource,
		volume.PluginDataSource,
		volume.PluginsDataSource,
		workload.AllocationsDataSource,
		workload.DeploymentsDataSource,
		workload.ScalingPoliciesDataSource,
		workload.ScalingPolicyDataSource,
		workload.ServiceDataSource,
		workload.ServicesDataSource,
	}
}

func (p *nomadProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{
		acl.EphemeralToken,
		node.EphemeralIntroToken,
		variable.Ephemeral,
	}
}

func (p *nomadProvider) Actions(context.Context) []func() action.Action {
	return append(job.Actions(), node.DrainAction)
}

func (p *nomadProvider) ListResources(ctx context.Context) []func() list.ListResource {
	return append(generic.Lists(p.Resources(ctx)), job.List, node.List)
}

// ValidateConfig leaves the checks to the schema and to Configure.
func (p *nomadProvider) ValidateConfig(context.Context, provider.ValidateConfigRequest, *provider.ValidateConfigResponse) {
	p.validated.Store(true)
}

// Configure makes no request: Nomad may not exist yet.
func (p *nomadProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	config, diagnostics := decodeConfig(ctx, req.Config)
	resp.Diagnostics.Append(diagnostics...)
	if resp.Diagnostics.HasError() {
		return
	}
	jobs, err := config.shared()
	if err != nil {
		resp.Diagnostics.AddError("Invalid provider configuration", notice.Sentence(err.Error()))
		return
	}
	// These two tell the phase: see package phase.
	jobs.MayDefer, jobs.Ledger.OnePlan = req.ClientCapabilities.DeferralAllowed, p.validated.Load()
	jobs.KeepNotes()
	data := &configuration{jobs, node.NewShared(jobs.Session, int(config.FailureLogLines.ValueInt64()))}
	p.configured.Store(data)
	resp.ResourceData, resp.DataSourceData, resp.EphemeralResourceData = data, data, data
	resp.ActionData, resp.ListResourceData = data, data
}

// A configuration lets each type take what it shares with the others.
type configuration struct {
	jobs  *job.Shared
	nodes *node.Shared
}

func (c *configuration) Session() *session.Session { return c.jobs.Session }
func (c *configuration) Jobs() *job.Shared         { return c.jobs }
func (c *configuration) Nodes() *node.Shared       { return c.nodes }
