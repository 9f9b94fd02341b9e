package generic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// DefaultReadTimeout is how long a data source waits for Nomad.
const DefaultReadTimeout = time.Minute

// A data source cannot move its own read to apply, so the user has to.
const deferralAdvice = `%s

Terraform reads a data source during plan unless it depends on a pending change. ` +
	`To move this read to apply whenever Nomad is not there, add:

  resource "nomad_endpoint" "ready" {}

  data %q "…" {
    depends_on = [nomad_endpoint.ready]
  }

%s`

// A DataSourceDefinition states what is a data source's own. M is its model.
type DataSourceDefinition[M any] struct {
	// Name lacks the prefix "nomad_".
	Name string
	// Schema gets the block timeouts unless it has one, and then the model leaves that out.
	Schema func(context.Context) schema.Schema
	// Read fills in the model, which holds the configuration. It may give a warning, or a NotFoundError.
	Read func(context.Context, cluster.Client, *M) (*notice.Notice, error)
	// ReadWith takes the place of Read where a family has a session of its own.
	ReadWith func(context.Context, session.ProviderData, cluster.Client, *M) (*notice.Notice, error)
	// Subject is the argument by which warnings name what was asked for.
	Subject string
	// Alternative is another remedy to name when Nomad is unavailable.
	Alternative string

	// nullIfMissing and plain are as in a Lookup.
	nullIfMissing, plain bool
}

// NewDataSource adds deferral, a time-out and diagnostics to the definition.
func NewDataSource[M any](definition DataSourceDefinition[M]) datasource.DataSource {
	return &dataSource[M]{definition: definition}
}

type dataSource[M any] struct {
	definition DataSourceDefinition[M]
	data       session.ProviderData
}

func (d *dataSource[M]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typePrefix + d.definition.Name
}

func (d *dataSource[M]) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.definition.Schema(ctx)
	blocks := ReadTimeout(ctx, "How long to wait for Nomad. Default: `1m`.")
	maps.Copy(blocks, resp.Schema.Blocks)
	resp.Schema.Blocks = blocks
}

// ReadTimeout is the blocks of a data source.
func ReadTimeout(ctx context.Context, description string) map[string]schema.Block {
	block, _ := timeouts.BlockWithOpts(ctx, timeouts.Opts{ReadDescription: description}).(schema.SingleNestedBlock)
	block.MarkdownDescription = tfschema.AboutTimeouts
	return map[string]schema.Block{timeoutsBlock: block}
}

func (d *dataSource[M]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.data, _ = req.ProviderData.(session.ProviderData)
}

func (d *dataSource[M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	defer nameWarnings(&resp.Diagnostics, d.definition.Name, []string{d.definition.Subject}, &req.Config.Raw)
	if d.data.Session().DeferIfUnknown(req.ClientCapabilities.DeferralAllowed) != nil {
		resp.Deferred = &datasource.Deferred{Reason: datasource.DeferredReasonProviderConfigUnknown}
		return
	}
	own, config := d.definition.Schema(ctx), req.Config.Raw
	state := tfsdk.State{Schema: own, Raw: tfvalue.Narrowed(config, own.Type().TerraformType(ctx))}
	if d.definition.plain {
		state.Raw = withZeros(state.Raw)
	}
	var model M
	resp.Diagnostics.Append(state.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	warning, err := d.read(ctx, d.data.Session().Cluster.Within(timeoutOf(config, "read", DefaultReadTimeout)), &model)
	resp.Diagnostics.Append(session.Warnings(warning)...)
	switch missing, isMissing := errors.AsType[session.NotFoundError](err); {
	case isMissing && d.definition.nullIfMissing:
		resp.Diagnostics.AddWarning(session.DoesNotExist, missing.Error()+", so each attribute of this data source is null.")
		resp.State.Raw = tfvalue.WithOnly(config, timeoutsBlock)
	case isMissing:
		resp.Diagnostics.AddError(session.DoesNotExist, missing.Advice())
	case cluster.IsUnavailable(err):
		advice := fmt.Sprintf(deferralAdvice, notice.Sentence(err.Error()), typePrefix+d.definition.Name, d.definition.Alternative)
		resp.Diagnostics.AddError("Nomad cannot be read yet", strings.TrimSpace(advice))
	case err != nil:
		resp.Diagnostics.Append(session.Explain(err)...)
	default:
		resp.Diagnostics.Append(state.Set(ctx, model)...)
		results := tfvalue.MembersOf(state.Raw)
		if d.definition.plain {
			results = plainResults(own, results)
		}
		resp.State.Raw = tfvalue.WithMembers(config, results)
	}
}

func (d *dataSource[M]) read(ctx context.Context, client cluster.Client, model *M) (*notice.Notice, error) {
	if d.definition.ReadWith != nil {
		return d.definition.ReadWith(ctx, d.data, client, model)
	}
	return d.definition.Read(ctx, client, model)
}
