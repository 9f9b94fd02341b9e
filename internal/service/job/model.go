package job

import (
	"cmp"
	"context"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// A jobModel is a configuration, a plan or a state of the resource.
type jobModel struct {
	results
	defaultedSwitches

	Jobspec               types.String   `tfsdk:"jobspec"`
	JSON                  types.Bool     `tfsdk:"json"`
	HCL2                  types.List     `tfsdk:"hcl2"`
	PreserveCounts        types.Bool     `tfsdk:"preserve_counts"`
	PreserveCountsExcept  types.Set      `tfsdk:"preserve_counts_except"`
	PreserveFields        types.Set      `tfsdk:"preserve_fields"`
	RestartTriggers       types.Map      `tfsdk:"restart_triggers"`
	PolicyOverride        types.Bool     `tfsdk:"policy_override"`
	WaitForCompletion     types.Bool     `tfsdk:"wait_for_completion"`
	OnHealthyCanaries     types.String   `tfsdk:"on_healthy_canaries"`
	ShowValues            types.Bool     `tfsdk:"show_values"`
	ShownFields           types.Set      `tfsdk:"shown_fields"`
	FailureLogLines       types.Int64    `tfsdk:"failure_log_lines"`
	RunOnce               types.Bool     `tfsdk:"run_once"`
	PurgeOnDestroy        types.Bool     `tfsdk:"purge_on_destroy"`
	StopChildrenOnDestroy types.Bool     `tfsdk:"stop_children_on_destroy"`
	ConsulToken           types.String   `tfsdk:"consul_token"`
	VaultToken            types.String   `tfsdk:"vault_token"`
	Timeouts              timeouts.Value `tfsdk:"timeouts"`
	ReplacementWarning    types.String   `tfsdk:"replacement_warning"`

	// hcl2 is the block in HCL2. It is all null where there is none, or where hcl2Unknown is set.
	hcl2        hcl2Model
	hcl2Unknown bool
	// hasUnknown is about all that was decoded, apart from noMatterToPlan.
	hasUnknown bool
}

// results are all that the resource computes.
type results struct {
	computed
	Name             types.String `tfsdk:"name"`
	ModifyIndex      types.String `tfsdk:"modify_index"`
	Datacenters      types.Set    `tfsdk:"datacenters"`
	Files            types.Map    `tfsdk:"files"`
	Drift            types.List   `tfsdk:"drift"`
	Changes          types.List   `tfsdk:"changes"`
	DeploymentID     types.String `tfsdk:"deployment_id"`
	DeploymentStatus types.String `tfsdk:"deployment_status"`
	AllocationIDs    types.List   `tfsdk:"allocation_ids"`
}

// defaultedSwitches are those that the official provider stores when they are omitted.
// All others stay null then, or its state would plan a change.
type defaultedSwitches struct {
	Detach               types.Bool `tfsdk:"detach"`
	DeregisterOnDestroy  types.Bool `tfsdk:"deregister_on_destroy"`
	DeregisterOnIDChange types.Bool `tfsdk:"deregister_on_id_change"`
	PreserveResources    types.Bool `tfsdk:"preserve_resources"`
	RerunIfDead          types.Bool `tfsdk:"rerun_if_dead"`
	ReadAllocationIDs    types.Bool `tfsdk:"read_allocation_ids"`
}

type hcl2Model struct {
	Vars          types.Map    `tfsdk:"vars"`
	VarsWO        types.Map    `tfsdk:"vars_wo"`
	VarsWOVersion types.Int64  `tfsdk:"vars_wo_version"`
	AllowFS       types.Bool   `tfsdk:"allow_fs"`
	BaseDir       types.String `tfsdk:"base_dir"`
}

// withDefaults also takes the default for a switch that is unknown.
func (d defaultedSwitches) withDefaults() defaultedSwitches {
	for _, on := range []*types.Bool{&d.Detach, &d.DeregisterOnDestroy, &d.DeregisterOnIDChange} {
		*on = types.BoolValue(!tfvalue.IsSet(*on) || on.ValueBool())
	}
	for _, off := range []*types.Bool{&d.PreserveResources, &d.RerunIfDead, &d.ReadAllocationIDs} {
		*off = types.BoolValue(off.ValueBool())
	}
	return d
}

func (m jobModel) key() stored.Key {
	return stored.Key{
		ID: m.ID.ValueString(), Namespace: cmp.Or(m.Namespace.ValueString(), api.DefaultNamespace), Region: m.Region.ValueString(),
	}
}

func (m jobModel) exposure(remembered record.OfJob) exposure {
	return exposure{hasSecrets: remembered.Source.Secret || tfvalue.IsSet(m.hcl2.VarsWOVersion), meta: m.shownMeta()}
}

func (r *results) setJob(j *stored.Job, shown exposure) {
	r.computed = computedOf(j, shown)
	r.Name, r.ModifyIndex = r.ID, types.StringValue(strconv.FormatUint(j.JobModifyIndex, 10))
	r.Datacenters = tfvalue.SetValue(j.Datacenters)
	if shown.hasSecrets {
		r.Datacenters = types.SetNull(types.StringType)
	}
}

// setStatus takes a refreshed or applied job. A missing one keeps its last attributes.
func (m *jobModel) setStatus(status deploy.Status) {
	if status.Live != nil {
		m.setJob(status.Live, m.exposure(status.Record))
	}
	m.Drift = tfvalue.ListValue(status.Drift.Lines())
	if rollout := status.Rollout; rollout != nil && rollout.DeploymentID != "" {
		m.DeploymentID, m.DeploymentStatus = types.StringValue(rollout.DeploymentID), types.StringValue(rollout.DeploymentStatus)
	}
}

func (m *jobModel) readAllocationIDs(ctx context.Context, client cluster.Client) (err error) {
	var ids []string
	if m.ReadAllocationIDs.ValueBool() {
		ids, err = stored.AllocationIDs(ctx, client, m.key())
		if err != nil {
			return err
		}
	}
	m.AllocationIDs = tfvalue.ListValue(ids)
	return nil
}

// setVars does nothing without an hcl2 block that is known.
func (m *jobModel) setVars(ctx context.Context, vars types.Map) {
	if block, ok := soleBlock(m.HCL2); ok {
		attributes := block.Attributes()
		attributes["vars"], m.hcl2.Vars = vars, vars
		m.HCL2 = types.ListValueMust(block.Type(ctx), []attr.Value{types.ObjectValueMust(block.AttributeTypes(ctx), attributes)})
	}
}
