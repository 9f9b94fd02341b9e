package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

type importedHCL2 struct {
	Vars          map[string]*string `tfsdk:"vars"`
	VarsWO        map[string]string  `tfsdk:"vars_wo"`
	VarsWOVersion *int64             `tfsdk:"vars_wo_version"`
	AllowFS       bool               `tfsdk:"allow_fs"`
	BaseDir       *string            `tfsdk:"base_dir"`
	Enabled       *bool              `tfsdk:"enabled"`
}

// splitNamespace reads NAME or NAME@NAMESPACE. A name may hold an @, but a namespace cannot.
func splitNamespace(id string) (name, namespace string, err error) {
	name, namespace = id, api.DefaultNamespace
	if at := strings.LastIndex(id, "@"); at >= 0 {
		name, namespace = id[:at], id[at+1:]
	}
	if name == "" || namespace == "" {
		return "", "", fmt.Errorf("the import ID %q is incomplete; write NAME or NAME@NAMESPACE", id)
	}
	return name, namespace, nil
}

// ImportState finds the jobspec. The refresh that follows fills in the rest.
func (r *jobResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id, namespace, err := splitNamespace(req.ID)
	if err == nil {
		err = job.CheckID(id)
	}
	if err != nil {
		resp.Diagnostics.AddError("Invalid import ID", sentence(err.Error()))
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
	if !r.importing(req, resp) {
		return
	}

	key, client := job.Key{ID: id, Namespace: namespace}, r.cluster.ForPlan()
	live, err := job.Get(ctx, client, key)
	if err != nil {
		resp.Diagnostics.Append(explain(err))
		return
	}
	if live == nil {
		resp.Diagnostics.AddError("No such job", fmt.Sprintf("Nomad has no %s. The import ID is JOB or JOB@NAMESPACE.", key))
		return
	}
	input, err := job.Recover(ctx, client, live)
	if err != nil {
		resp.Diagnostics.Append(explain(err))
		return
	}

	hcl2 := []importedHCL2{}
	if len(input.Vars) > 0 {
		hcl2 = append(hcl2, importedHCL2{Vars: input.Vars})
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("hcl2"), hcl2)...)
	state := attributesOf(resp.State.Raw)
	state.setAll(ctx, attributeValues{"namespace": types.StringValue(namespace), "region": types.StringValue(live.Region), "jobspec": types.StringValue(input.Text)})
	if input.JSON {
		state.set("json", true)
	}
	resp.State.Raw = state.object(resp.State.Raw)
}
