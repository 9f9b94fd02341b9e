package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
)

var (
	deploymentAttributes = []string{"deployment_id", "deployment_status"}
	computedAttributes   = slices.Concat(slices.Collect(maps.Keys(jobFacts)), deploymentAttributes, []string{"allocation_ids", "drift"})
)

func (r *jobResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := attributesOf(req.Config.Raw)
	if config.flag("run_once") && config.flag("rerun_if_dead") {
		resp.Diagnostics.AddError("Conflicting arguments", "run_once and rerun_if_dead ask for opposite things. Remove one of them.")
	}
	// With a configured provider a plan follows, which reads the jobspec anyway.
	if r.endpoint == nil && !config.flag("json") && !config.unknown("json") {
		if err := jobspec.CheckSyntax(config.text("jobspec")); err != nil {
			resp.Diagnostics.Append(explain(invalidJobspec(err)))
		}
	}
}

// A jobPlanner makes one plan. Whatever it plans as known must be the same when apply plans again.
type jobPlanner struct {
	*endpoint
	deploy.Request
	config, state, plan attributes
	// known is true if no argument is unknown.
	known       bool
	diagnostics *diag.Diagnostics
}

func (r *jobResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !r.plans(req, resp) {
		return
	}
	planned, err := planOmitted(req, "vars", "enabled")
	p := &jobPlanner{
		endpoint: r.endpoint, config: attributesOf(req.Config.Raw), state: attributesOf(req.State.Raw), plan: attributesOf(planned),
		known: req.Config.Raw.IsFullyKnown(), diagnostics: &resp.Diagnostics,
	}
	if err == nil {
		p.Request, err = r.jobRequest(ctx, p.config, p.state, req.Private)
	}
	if err == nil {
		err = p.run(ctx)
	}
	if err != nil {
		resp.Diagnostics.Append(explain(err))
		return
	}
	if p.config.has("namespace") || p.config.unknown("namespace") {
		p.plan.take(p.config, "namespace")
	}
	resp.Plan.Raw = p.plan.object(planned)
}

func (p *jobPlanner) run(ctx context.Context) error {
	var key job.Key
	if p.Spec != nil {
		var err error
		if key, err = p.Locate(p.Spec, nil, p.state.text("region")); err != nil {
			return err
		}
	}
	if p.Prior != nil && sameText(p.config, p.state) {
		p.plan.take(p.state, "jobspec")
	}
	if p.known && p.Idle() {
		p.plan.take(p.state, computedAttributes...)
		if seen := p.Prior.Record.Seen; seen.Kind != "" {
			return p.CheckKind(seen.Kind, seen.Finite)
		}
		return nil
	}

	p.planLocally(ctx, key)
	if p.Prior != nil && p.Spec != nil {
		p.warnLocally(key)
	}
	if p.Prior != nil && p.Prior.Blind {
		return nil
	}
	previewed, err := p.preview(ctx)
	if !previewed && err == nil && p.Prior != nil {
		warn(p.diagnostics, p.Prior.Record.UnshownCounts(p.Prior.Key, p.Preserve))
	}
	return err
}

// planLocally plans what is known without Nomad.
func (p *jobPlanner) planLocally(ctx context.Context, key job.Key) {
	p.plan.setUnknown(computedAttributes...)
	if key.ID != "" {
		p.plan.set("id", key.ID)
		p.plan.set("name", key.ID)
	}
	if key.Namespace != "" {
		p.plan.set("namespace", key.Namespace)
	}
	// A blind apply may find drift that it must leave.
	if p.Prior == nil || !p.Prior.Blind && p.state.has("drift") {
		p.plan.setAll(ctx, attributeValues{"drift": textList(nil)})
	}
	if p.known && !p.config.flag("read_allocation_ids") {
		p.plan.setAll(ctx, attributeValues{"allocation_ids": textList(nil)})
	}
	if p.known && !p.Wait {
		p.plan.setAll(ctx, attributeValues{"deployment_id": nil, "deployment_status": nil})
	}
}

func (p *jobPlanner) warnLocally(key job.Key) {
	if p.Moves() && !p.config.unknown("namespace") {
		warn(p.diagnostics, p.MoveNotice(p.Prior.Key, key))
	}
	// Nothing else in the plan would say why there is an update.
	if files := p.Prior.Record.Source.ChangedFiles(deploy.SourceOf(p.Spec)); len(files) > 0 && sameText(p.config, p.state) && sameVariables(p.config, p.state) {
		p.diagnostics.AddWarning("A file that the job reads has changed",
			fmt.Sprintf("Apply updates %s with the new result of %s.", p.Prior.Key, strings.Join(files, ", ")))
	}
}

// preview asks Nomad, and reports whether it answered.
func (p *jobPlanner) preview(ctx context.Context) (bool, error) {
	if !p.known {
		return false, nil
	}
	// The first plan of an update may have used Nomad's answers, so the second cannot do without them.
	optional := p.Prior == nil || p.refreshed.Load()
	client := p.cluster.ForApply()
	if optional {
		client = p.cluster.ForPlan()
	}
	preview, err := p.Preview(ctx, client)
	switch {
	case errors.Is(err, cluster.ErrUnknown), optional && cluster.IsUnavailable(err):
		p.warnUnreachable(err, p.diagnostics)
		return false, nil
	case optional && errors.Is(err, deploy.ErrUnchecked):
		p.diagnostics.AddWarning("The jobspec was not checked", "This token may read the job, but lacks parse-job. Nomad will first see the jobspec at apply.")
		return false, nil
	case err != nil:
		return false, err
	}
	warn(p.diagnostics, preview.Notices...)
	if p.Prior != nil && !p.Spec.Volatile {
		p.planFromPreview(ctx, preview)
	}
	return true, nil
}

func (p *jobPlanner) planFromPreview(ctx context.Context, preview deploy.Preview) {
	expected := preview.Job.Expected(preview.Key, preview.Counts, p.sidecars())
	facts := factsOf(expected, p.Spec.Secret || p.config.block("hcl2").has("vars_wo_version"))
	maps.DeleteFunc(facts, func(name string, _ attr.Value) bool { return jobFacts[name].unforeseeable })
	p.plan.setAll(ctx, facts)

	const usualPriority = 50
	if expected.Priority == 0 && facts["priority"] != nil {
		// The servers choose, and may be set to another default.
		if p.plan.set("priority", usualPriority); !p.plan["priority"].Equal(p.state["priority"]) {
			p.plan.setUnknown("priority")
		}
	}
	if lasting := []string{"create_index", "status_description"}; preview.Fresh {
		p.plan.setUnknown(append(lasting, "region")...)
	} else {
		p.plan.take(p.state, lasting...)
	}
}

// sidecars are the tasks that Nomad has added to each group. The parsed job lacks them.
func (p *jobPlanner) sidecars() map[string][]job.Task {
	added := map[string][]job.Task{}
	for _, group := range p.state.blocks("task_groups") {
		for _, task := range group.blocks("task") {
			if name := task.text("name"); job.IsSidecarName(name) {
				meta := map[string]string{}
				for key := range task.child("meta") {
					meta[key] = task.child("meta").text(key)
				}
				added[group.text("name")] = append(added[group.text("name")], job.Task{Name: name, Driver: task.text("driver"), Meta: meta})
			}
		}
	}
	return added
}
