package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// sampleProvider serves the sample types.
type sampleProvider struct{ session *session.Session }

func sampleServer() tfprotov6.ProviderServer { return providerserver.NewProtocol6(sampleProvider{})() }

func (p sampleProvider) Session() *session.Session { return p.session }

func (sampleProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "nomad"
}

func (sampleProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"address": schema.StringAttribute{Required: true}}
}

func (sampleProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var address types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("address"), &address)...)
	connection, err := cluster.New(cluster.Config{Unknown: address.IsUnknown(), Address: address.ValueString()})
	resp.Diagnostics.Append(session.Explain(err)...)
	resp.ResourceData = sampleProvider{&session.Session{Cluster: connection}}
}

func (sampleProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (sampleProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{NewResource(tokenSpec), NewResource(methodSpec)}
}
