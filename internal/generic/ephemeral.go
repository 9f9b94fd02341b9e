package generic

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// EphemeralAdvice ends the description of each ephemeral resource.
const EphemeralAdvice = " In a plan that cannot reach Nomad, the values are unknown. " +
	"OpenTofu then needs a `nomad_endpoint` in `depends_on`."

// An EphemeralDefinition states what is an ephemeral resource's own. M is its model. None is renewed or closed.
type EphemeralDefinition[M any] struct {
	// Name lacks the prefix "nomad_".
	Name   string
	Schema schema.Schema
	// Open fills in the model, which holds the configuration. It may give a warning, or a NotFoundError.
	Open func(context.Context, cluster.Client, *M) (*notice.Notice, error)
}

// NewEphemeral adds deferral and diagnostics to the definition.
func NewEphemeral[M any](definition EphemeralDefinition[M]) func() ephemeral.EphemeralResource {
	return func() ephemeral.EphemeralResource { return &ephemeralResource[M]{definition: definition} }
}

type ephemeralResource[M any] struct {
	definition EphemeralDefinition[M]
	session    *session.Session
}

func (e *ephemeralResource[M]) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = typePrefix + e.definition.Name
}

func (e *ephemeralResource[M]) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = e.definition.Schema
}

func (e *ephemeralResource[M]) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	if data, ok := req.ProviderData.(session.ProviderData); ok {
		e.session = data.Session()
	}
}

// Open is called in the plan, whatever depends_on says, and again in the apply.
func (e *ephemeralResource[M]) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	defer nameWarnings(&resp.Diagnostics, e.definition.Name, nil, &req.Config.Raw)
	var model M
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	client := e.session.Cluster.ForPlan()
	if e.session.Phase() == phase.Apply {
		client = e.session.Cluster.ForApply()
	}
	warning, err := e.definition.Open(ctx, client, &model)
	resp.Diagnostics.Append(session.Warnings(warning)...)
	missing, isMissing := errors.AsType[session.NotFoundError](err)
	switch {
	case err == nil:
		resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
	case e.waitsForApply(err):
		resp.Diagnostics.Append(e.session.WarnUnreachable(err)...)
		resp.Result.Raw = e.withUnknownResults(req.Config.Raw)
	case isMissing:
		resp.Diagnostics.AddError(session.DoesNotExist, missing.Advice())
	default:
		resp.Diagnostics.Append(session.Explain(err)...)
	}
}

func (e *ephemeralResource[M]) withUnknownResults(config tftypes.Value) tftypes.Value {
	all := tfvalue.MembersOf(config)
	for name, attribute := range e.definition.Schema.Attributes {
		if attribute.IsComputed() {
			all[name] = tfvalue.Unknown(all[name])
		}
	}
	return tftypes.NewValue(config.Type(), all)
}

// waitsForApply reports whether the result may stay unknown after this error, because the apply opens the resource again.
func (e *ephemeralResource[M]) waitsForApply(err error) bool {
	if e.session.Cluster.Unknown() {
		return true
	}
	missing, isMissing := errors.AsType[session.NotFoundError](err)
	createdByThisPlan := isMissing && e.session.Ledger.IsTaken(ledger.Thing{Name: string(missing)})
	return e.session.Phase() != phase.Apply && (createdByThisPlan || e.session.Postpones(err))
}
