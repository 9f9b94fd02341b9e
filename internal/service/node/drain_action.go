package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// DrainAction is nomad_node_drain.
func DrainAction() action.Action {
	attributes := map[string]schema.Attribute{
		"name":    tfschema.PlainString("The name of one node. A node of this name that is down is passed over."),
		"node_id": tfschema.PlainString("The ID of one node."),
		"filter":  tfschema.PlainString(aboutNodeFilter + " All nodes that match are drained."),
		"timeout": tfschema.PlainString(aboutDrainLimit, tfschema.IsDuration),
	}
	for name, attribute := range drainAttributes(true) {
		attributes[name] = attribute
	}
	return &generic.Action[drainActionModel]{
		TypeName: "nomad_node_drain", Attributes: attributes, Disrupts: true, Check: drainActionModel.check, Run: invokeDrain,
		Description: "Drains nodes, and waits until they run nothing and their services are healthy elsewhere. They stay ineligible. " +
			"Set one of `name`, `node_id` and `filter`.",
	}
}

type drainActionModel struct {
	selection
	drainArguments
	Timeout types.String `tfsdk:"timeout"`
}

func invokeDrain(ctx context.Context, data session.ProviderData, model drainActionModel, resp *action.InvokeResponse) {
	source, _ := data.(SharedSource) // The provider has only one kind.
	progress := func(text string) { resp.SendProgress(action.InvokeProgressEvent{Message: text}) }
	warnings, err := source.Nodes().drainSelected(ctx, model, progress)
	resp.Diagnostics.Append(session.Warnings(warnings...)...)
	resp.Diagnostics.Append(session.Explain(err)...)
	session.NameSubject(&resp.Diagnostics, model.selector().String)
}

func (s *Shared) drainSelected(ctx context.Context, model drainActionModel, progress func(string)) ([]*notice.Notice, error) {
	request, err := model.request()
	if err != nil {
		return nil, err
	}
	selector := model.selector()
	matching, err := s.roster.Watch(s.Cluster.ForApply()).Find(ctx, selector)
	// A node that is disconnected may still run its work.
	present := matching.Where(func(n roster.Node) bool { return !n.IsDown() })
	switch {
	case err != nil:
		return nil, err
	case len(matching) == 0 && selector.ID == "":
		// After a typing error, the machine would go with its work on it.
		return nil, notice.New("No node matches", "Nomad has no node with %s, so nothing was drained. Check the argument.", selector)
	case len(present) == 0:
		return []*notice.Notice{notice.New("Nothing was drained", "Each node with %s is down or gone.", selector)}, nil
	case len(present) > 1 && selector.Filter == "":
		return nil, roster.Ambiguous(selector, present)
	}
	request.NodeIDs, request.Progress = present.IDs(), progress
	warning, err := s.drainer.Drain(ctx, request)
	return []*notice.Notice{warning}, err
}

// request checks again what may have been unknown in the plan.
func (m drainActionModel) request() (request drain.Request, err error) {
	if err := m.check(); err != nil {
		return request, err
	}
	request.Settings, err = m.settings()
	if err != nil {
		return request, err
	}
	request.Timeout, err = tfschema.ActionTimeout(m.Timeout)
	return request, err
}
