package generic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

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

// NewLookup makes a data source, with deferral, a time-out and diagnostics.
func NewLookup[M any](l Lookup[M]) func() datasource.DataSource {
	built := sync.OnceValue(l.dataSourceSchema)
	return func() datasource.DataSource { return &dataSource[M]{Lookup: l, schema: built} }
}

func (l Lookup[M]) dataSourceSchema() schema.Schema {
	opts := timeouts.Opts{ReadDescription: cmp.Or(l.Timeout, "How long to wait for Nomad. Default: `1m`.")}
	block, _ := timeouts.BlockWithOpts(context.Background(), opts).(schema.SingleNestedBlock)
	block.MarkdownDescription = tfschema.AboutTimeouts

	s := schema.Schema{MarkdownDescription: l.Description, Attributes: l.attributes(), Blocks: map[string]schema.Block{timeoutsBlock: block}}
	maps.Copy(s.Blocks, l.Blocks)
	if l.NullIfMissing {
		s.MarkdownDescription += " If Nomad has none, each attribute is null, and a warning says so."
	}
	return s
}

type dataSource[M any] struct {
	Lookup[M]
	schema func() schema.Schema
	data   session.ProviderData
}

func (d *dataSource[M]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typePrefix + d.Name
}

func (d *dataSource[M]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.schema()
}

func (d *dataSource[M]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.data, _ = req.ProviderData.(session.ProviderData)
}

func (d *dataSource[M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	defer nameWarnings(&resp.Diagnostics, d.Name, []string{d.Subject}, &req.Config.Raw)
	if d.data.Session().DeferIfUnknown(req.ClientCapabilities.DeferralAllowed) != nil {
		resp.Deferred = &datasource.Deferred{Reason: datasource.DeferredReasonProviderConfigUnknown}
		return
	}
	config := req.Config.Raw
	result, warning, err := d.read(ctx, d.data, d.data.Session().Cluster.Within(TimeoutOf(config, "read", DefaultReadTimeout)), req.Config)
	resp.Diagnostics.Append(session.Warnings(warning)...)
	switch missing, isMissing := errors.AsType[session.NotFoundError](err); {
	case isMissing && d.NullIfMissing:
		resp.Diagnostics.AddWarning(session.DoesNotExist, missing.Error()+", so each attribute of this data source is null.")
		resp.State.Raw = tfvalue.WithOnly(config, timeoutsBlock)
	case isMissing:
		resp.Diagnostics.AddError(session.DoesNotExist, missing.Advice())
	case cluster.IsUnavailable(err):
		advice := fmt.Sprintf(deferralAdvice, notice.Sentence(err.Error()), typePrefix+d.Name, d.Alternative)
		resp.Diagnostics.AddError("Nomad cannot be read yet", strings.TrimSpace(advice))
	case err != nil:
		resp.Diagnostics.Append(session.Explain(err)...)
	default:
		resp.State.Raw = result
	}
}
