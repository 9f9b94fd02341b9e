package job

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// computed are the attributes that the resource and the data source share.
type computed struct {
	ID                types.String `tfsdk:"id"`
	Namespace         types.String `tfsdk:"namespace"`
	Region            types.String `tfsdk:"region"`
	Type              types.String `tfsdk:"type"`
	ParentID          types.String `tfsdk:"parent_id"`
	Status            types.String `tfsdk:"status"`
	StatusDescription types.String `tfsdk:"status_description"`
	Stop              types.Bool   `tfsdk:"stop"`
	Stable            types.Bool   `tfsdk:"stable"`
	Version           types.Int64  `tfsdk:"version"`
	CreateIndex       types.Int64  `tfsdk:"create_index"`
	SubmitTime        types.String `tfsdk:"submit_time"`
	Priority          types.Int64  `tfsdk:"priority"`
	AllAtOnce         types.Bool   `tfsdk:"all_at_once"`
	Constraints       types.List   `tfsdk:"constraints"`
	PeriodicConfig    types.List   `tfsdk:"periodic_config"`
	UpdateStrategy    types.List   `tfsdk:"update_strategy"`
	TaskGroups        types.List   `tfsdk:"task_groups"`
}

func computedOf(j *stored.Job, shown exposure) computed {
	c := computed{
		ID: types.StringValue(j.ID), Namespace: types.StringValue(j.Namespace), Region: types.StringValue(j.Region),
		Type: types.StringValue(j.Type), ParentID: types.StringValue(j.ParentID),
		Status: types.StringValue(j.Status), StatusDescription: types.StringValue(j.StatusDescription),
		Stop: types.BoolValue(j.Stop), Stable: types.BoolValue(j.Stable),
		Version: types.Int64Value(int64(j.Version)), CreateIndex: types.Int64Value(int64(j.CreateIndex)),
		SubmitTime: types.StringValue(strconv.FormatInt(j.SubmitTime, 10)), TaskGroups: groupsOf(j, shown),
	}
	if shown.hasSecrets {
		c.Constraints, c.PeriodicConfig = types.ListNull(constraintsType.ElemType), types.ListNull(periodicType.ElemType)
		c.UpdateStrategy = types.ListNull(updateType.ElemType)
		return c
	}
	c.Priority, c.AllAtOnce = types.Int64Value(j.Priority), types.BoolValue(j.AllAtOnce)
	c.Constraints, c.PeriodicConfig, c.UpdateStrategy = constraintsOf(j), periodicOf(j), updateOf(j.Update)
	return c
}
