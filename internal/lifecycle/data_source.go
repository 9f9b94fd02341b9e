package lifecycle

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// DefaultReadTimeout is how long a data source waits for Nomad.
const DefaultReadTimeout = time.Minute

// A data source cannot move its own read to apply, so the user has to.
const deferralAdvice = `%s

Terraform reads a data source during plan unless it depends on a pending change. To move this read to apply whenever Nomad is not there, add:

  resource "nomad_endpoint" "ready" {}

  data %q "…" {
    depends_on = [nomad_endpoint.ready]
  }

%s`

// A DataSourceSpec states what is a data source's own. M is its model.
type DataSourceSpec[M any] struct {
	// Name lacks the prefix "nomad_".
	Name   string
	Schema func(context.Context) schema.Schema
	// Read fills in the model, which holds the configuration. It may give a warning.
	Read func(context.Context, *cluster.Cluster, *M) (*notice.Notice, error)
	// Alternative is another remedy to name when Nomad is unavailable.
	Alternative string
}

// Missing is the warning of a lookup that finds nothing and yet succeeds, as it does in the official provider.
func Missing(what string) *notice.Notice {
	return notice.New("The object does not exist", "Nomad has no %s, so each attribute of this data source is null.", what)
}

// NewDataSource adds deferral and diagnostics to the spec.
func NewDataSource[M any](spec DataSourceSpec[M]) datasource.DataSource {
	return &dataSource[M]{spec: spec}
}

type dataSource[M any] struct {
	spec    DataSourceSpec[M]
	session *Session
}

func (d *dataSource[M]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typePrefix + d.spec.Name
}

func (d *dataSource[M]) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.spec.Schema(ctx)
}

func (d *dataSource[M]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	if data, ok := req.ProviderData.(ProviderData); ok {
		d.session = data.Session()
	}
}

func (d *dataSource[M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	if d.session.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed) != nil {
		resp.Deferred = &datasource.Deferred{Reason: datasource.DeferredReasonProviderConfigUnknown}
		return
	}
	var model M
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	warning, err := d.spec.Read(ctx, d.session.Cluster, &model)
	resp.Diagnostics.Append(Warnings(warning)...)
	switch {
	case cluster.IsUnavailable(err):
		advice := fmt.Sprintf(deferralAdvice, Sentence(err.Error()), typePrefix+d.spec.Name, d.spec.Alternative)
		resp.Diagnostics.AddError("Nomad cannot be read yet", strings.TrimSpace(advice))
	case err != nil:
		resp.Diagnostics.Append(Explain(err)...)
	default:
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	}
}
