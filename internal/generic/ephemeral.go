package generic

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// NewEphemeral makes an ephemeral resource, with deferral and diagnostics. It is neither renewed nor closed.
func NewEphemeral[M any](l Lookup[M]) func() ephemeral.EphemeralResource {
	return func() ephemeral.EphemeralResource { return &ephemeralResource[M]{Lookup: l} }
}

type ephemeralResource[M any] struct {
	Lookup[M]
	session *session.Session
}

func (e *ephemeralResource[M]) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = typePrefix + e.Name
}

func (e *ephemeralResource[M]) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.MarkdownDescription = e.Description +
		" In a plan that cannot reach Nomad, the values are unknown. OpenTofu then needs a `nomad_endpoint` in `depends_on`."
	resp.Schema.Attributes = map[string]schema.Attribute{}
	for name, attribute := range e.attributes() {
		// The two kinds of schema share the interface of an attribute.
		resp.Schema.Attributes[name] = attribute
	}
}

func (e *ephemeralResource[M]) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	if data, ok := req.ProviderData.(session.ProviderData); ok {
		e.session = data.Session()
	}
}

// Open is called in the plan, whatever depends_on says, and again in the apply.
func (e *ephemeralResource[M]) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	defer nameWarnings(&resp.Diagnostics, e.Name, nil, &req.Config.Raw)
	client := e.session.Cluster.ForPlan()
	if e.session.Phase() == phase.Apply {
		client = e.session.Cluster.ForApply()
	}
	result, warning, err := e.read(ctx, nil, client, req.Config)
	resp.Diagnostics.Append(session.Warnings(warning)...)
	missing, isMissing := errors.AsType[session.NotFoundError](err)
	switch {
	case err == nil:
		resp.Result.Raw = result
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
	for name, attribute := range e.attributes() {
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
