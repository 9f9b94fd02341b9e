package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// These functions translate a model for package deploy.

func (s *Shared) argumentsOf(m jobModel) deploy.Arguments {
	hcl2 := m.hcl2
	arguments := deploy.Arguments{
		Settings: s.settingsOf(m), Triggers: variables(m.RestartTriggers), ShownFields: tfvalue.Strings(m.ShownFields),
		Jobspec: spec.Input{
			Text: m.Jobspec.ValueString(), JSON: m.JSON.ValueBool(), ShowValues: m.ShowValues.ValueBool(),
			Vars: variables(hcl2.Vars), SecretVars: variables(hcl2.VarsWO), MoreVars: hcl2.Vars.IsUnknown() || hcl2.VarsWO.IsUnknown(),
			AllowFS: hcl2.AllowFS.ValueBool(), BaseDir: hcl2.BaseDir.ValueString(),
		},
		HasHCL2Block:  len(m.HCL2.Elements()) > 0,
		HidesValues:   len(tfvalue.StringMap(hcl2.VarsWO)) > 0 || tfvalue.IsSet(hcl2.VarsWOVersion),
		SecretVersion: hcl2.VarsWOVersion.String(), SecretsToHash: secretsToHash(hcl2.VarsWO), ReadingOf: m.readingOf(),
	}
	arguments.Unknown.Text = m.Jobspec.IsUnknown()
	arguments.Unknown.Reading = m.hcl2Unknown || anyUnknown(m.Jobspec, m.JSON, hcl2.AllowFS, hcl2.BaseDir)
	return arguments
}

// plannedArgumentsOf takes the configuration of a plan, in which any argument may be unknown.
func (s *Shared) plannedArgumentsOf(config jobModel) deploy.Arguments {
	arguments := s.argumentsOf(config)
	unknown, hcl2 := &arguments.Unknown, config.hcl2
	unknown.Any, unknown.Region, unknown.Namespace = config.hasUnknown, s.RegionIsUnknown, config.Namespace.IsUnknown()
	unknown.Triggers, unknown.SecretNames = config.RestartTriggers.IsUnknown(), hcl2.VarsWO.IsUnknown()
	unknown.PreserveCounts, unknown.Exceptions = config.PreserveCounts.IsUnknown(), !tfvalue.IsWhollyKnown(config.PreserveCountsExcept)
	unknown.PreserveFields = !tfvalue.IsWhollyKnown(config.PreserveFields)
	unknown.Switches = unknown.PreserveCounts || unknown.Exceptions || unknown.PreserveFields || anyUnknown(config.PreserveResources,
		config.RunOnce, config.RerunIfDead, config.Detach, config.WaitForCompletion, config.OnHealthyCanaries, config.DeregisterOnIDChange)
	// A value that is unknown may turn out to be null, which counts as unset.
	mayHideValues := len(arguments.Jobspec.SecretVars) > 0 || anyUnknown(hcl2.VarsWO, hcl2.VarsWOVersion)
	unknown.HidesValues = mayHideValues && !arguments.HidesValues
	return arguments
}

func (s *Shared) settingsOf(m jobModel) deploy.Settings {
	switches := m.withDefaults()
	return deploy.Settings{
		Namespace: m.Namespace.ValueString(), Region: s.Region, PolicyOverride: m.PolicyOverride.ValueBool(),
		ConsulToken: cmp.Or(m.ConsulToken.ValueString(), s.ConsulToken), VaultToken: cmp.Or(m.VaultToken.ValueString(), s.VaultToken),
		Preserve: stored.Preserve{
			Counts: m.PreserveCounts.ValueBool(), Scaled: m.PreserveCounts.IsNull(),
			Except: tfvalue.Strings(m.PreserveCountsExcept), Resources: m.PreserveResources.ValueBool(),
			Fields: slices.Sorted(slices.Values(tfvalue.Strings(m.PreserveFields))),
		},

		Wait:            !switches.Detach.ValueBool() || m.WaitForCompletion.ValueBool(),
		Goal:            rollout.Goal{Canaries: m.OnHealthyCanaries.ValueString(), Completion: m.WaitForCompletion.ValueBool()},
		FailureLogLines: s.failureLogLines(m.FailureLogLines),

		RunOnce: m.RunOnce.ValueBool(), RerunIfDead: m.RerunIfDead.ValueBool(),
		OnceByDefault: m.RunOnce.IsNull() && !m.RerunIfDead.ValueBool(),

		StopOld: switches.DeregisterOnIDChange.ValueBool(), Deregister: switches.DeregisterOnDestroy.ValueBool(),
		StopChildren: m.StopChildrenOnDestroy.ValueBool(), Purge: m.PurgeOnDestroy.ValueBool(), ReplaceOnRename: s.ReplaceOnRename,
	}
}

func (s *Shared) stateOf(m jobModel) deploy.State {
	state := deploy.State{
		Arguments: s.argumentsOf(m), Key: m.key(), Counts: countsIn(m.TaskGroups),
		Scheduler: m.Type.ValueString(), Status: m.Status.ValueString(), Stopped: m.Stop.ValueBool(),
		Drifted: len(m.Drift.Elements()) > 0, DriftUnchecked: m.Drift.IsNull(), Imported: m.ModifyIndex.IsNull(),
	}
	// A part that the state lacks stays 0.
	state.Stamp.CreateIndex = uint64(m.CreateIndex.ValueInt64())
	state.Stamp.JobModifyIndex, _ = strconv.ParseUint(m.ModifyIndex.ValueString(), 10, 64)
	state.Stamp.SubmitTime, _ = strconv.ParseInt(m.SubmitTime.ValueString(), 10, 64)
	state.Files = filesIn(m)
	return state
}

// filesIn is nil unless they are set.
func filesIn(m jobModel) map[string]string {
	if !tfvalue.IsSet(m.Files) {
		return nil
	}
	return tfvalue.StringMap(m.Files)
}

func countsIn(taskGroups types.List) stored.Counts {
	counts := stored.Counts{}
	_, groups := groupsByName(taskGroups)
	for name, group := range groups {
		count, _ := group["count"].(types.Int64)
		counts[name] = int(count.ValueInt64())
	}
	return counts
}

// readingOf is part of the state's format, in the framework's spelling of each value.
func (m jobModel) readingOf() string {
	if !m.hcl2.AllowFS.ValueBool() {
		return ""
	}
	text := types.StringValue(spec.Unmarked(m.Jobspec.ValueString()))
	return fmt.Sprintf("%s %s %s", text, m.hcl2.Vars, m.hcl2.VarsWOVersion)
}

func secretsToHash(secrets types.Map) string {
	if !tfvalue.IsSet(secrets) {
		return ""
	}
	raw, err := secrets.ToTerraformValue(context.Background())
	if err != nil || !raw.IsFullyKnown() {
		return ""
	}
	return tfvalue.TextToHash(raw)
}

// variables leaves out null values, and gives nil for unknown ones.
func variables(entries types.Map) map[string]*string {
	values := map[string]*string{}
	for name, element := range entries.Elements() {
		if text, ok := element.(types.String); ok && tfvalue.IsSet(text) {
			values[name] = text.ValueStringPointer()
		} else if element.IsUnknown() {
			values[name] = nil
		}
	}
	return values
}

func anyUnknown(values ...attr.Value) bool { return slices.ContainsFunc(values, attr.Value.IsUnknown) }
