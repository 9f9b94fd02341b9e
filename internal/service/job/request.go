package job

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func (m jobModel) preserve() stored.Preserve {
	return stored.Preserve{
		Counts: m.PreserveCounts.ValueBool(), Scaled: m.PreserveCounts.IsNull(),
		Except: tfvalue.Strings(m.PreserveCountsExcept), Resources: m.PreserveResources.ValueBool(),
	}
}

func (s *Session) settings(m jobModel, timeout time.Duration) deploy.Settings {
	switches := m.withDefaults()
	return deploy.Settings{
		Namespace: m.Namespace.ValueString(), Region: s.Region, Preserve: m.preserve(), PolicyOverride: m.PolicyOverride.ValueBool(),
		ConsulToken: cmp.Or(m.ConsulToken.ValueString(), s.ConsulToken), VaultToken: cmp.Or(m.VaultToken.ValueString(), s.VaultToken),

		Wait: !switches.Detach.ValueBool() || m.WaitForCompletion.ValueBool(), Timeout: timeout,
		Goal: rollout.Goal{Canaries: m.OnHealthyCanaries.ValueString(), Completion: m.WaitForCompletion.ValueBool()},

		RunOnce: m.RunOnce.ValueBool(), RerunIfDead: m.RerunIfDead.ValueBool(),
		OnceByDefault: m.RunOnce.IsNull() && !m.RerunIfDead.ValueBool(),

		StopOld: switches.DeregisterOnIDChange.ValueBool(), StopChildren: m.StopChildrenOnDestroy.ValueBool(),
		Purge: m.PurgeOnDestroy.ValueBool(), ReplaceOnRename: s.ReplaceOnRename,
	}
}

// completedBy adds what a plan does not hold: write-only values, a cosmetic edit of the jobspec, and that a false is omitted.
// The rest must come from the plan, because the configuration of an apply is without ignore_changes.
func (m jobModel) completedBy(config jobModel) jobModel {
	if len(m.HCL2.Elements()) > 0 {
		m.hcl2.VarsWO = config.hcl2.VarsWO
	}
	if sameText(config, m) {
		m.Jobspec = config.Jobspec
	}
	if config.PreserveCounts.IsNull() && !m.PreserveCounts.ValueBool() {
		m.PreserveCounts = config.PreserveCounts
	}
	return m
}

func (s *Session) createRequest(ctx context.Context, config jobModel) (deploy.Inputs, error) {
	jobspec, err := config.loadJobspec()
	timeout := given(config.Timeouts.Create(ctx, notGiven))
	return deploy.Inputs{Settings: s.settings(config, timeout), Spec: jobspec, Parsed: s.parsedJobs()}.WithDefaults(), err
}

func (s *Session) updateRequest(ctx context.Context, config, state jobModel, private session.Private) (deploy.Inputs, error) {
	jobspec, err := config.loadJobspec()
	if err != nil {
		return deploy.Inputs{}, err
	}
	remembered, err := session.ReadPrivate[deploy.Record](ctx, private, recordKey)
	prior := s.prior(state, state.completed(remembered), session.BlindnessOf(ctx, private))
	prior.SameSource = sameSource(config, state, jobspec, remembered.Source)
	timeout := given(config.Timeouts.Update(ctx, notGiven))
	return deploy.Inputs{
		Settings: s.settings(config, timeout), Spec: jobspec, Prior: &prior, Parsed: s.parsedJobs(),
		Restart: triggersRestart(state.RestartTriggers, config.RestartTriggers),
	}.WithDefaults(), err
}

const notGiven = time.Duration(math.MinInt64)

// given is 0 only for a time-out that is not set. The schema has validated it.
func given(timeout time.Duration, _ diag.Diagnostics) time.Duration {
	if timeout == notGiven {
		return 0
	}
	return max(timeout, time.Nanosecond)
}

func (s *Session) prior(state jobModel, remembered deploy.Record, blind session.Blindness) deploy.Prior {
	return deploy.Prior{
		Key: state.key(), Record: remembered, Settings: s.settings(state, 0).For(remembered.Seen.Finite, remembered.Elsewhere),
		Blind: blind != session.Sighted, Suspect: blind == session.Unknown, Recognised: len(remembered.Cluster.Keys) > 0,
		Vacant:   state.isVacant(),
		Drifted:  len(state.Drift.Elements()) > 0,
		Finished: state.Status.ValueString() == stored.StatusDead && !remembered.Seen.Stop && remembered.Seen.Counts.Any(),
	}
}

func sameSource(config, state jobModel, jobspec *spec.Spec, applied deploy.Source) bool {
	return jobspec != nil && jobspec.Complete && sameText(config, state) && config.JSON.ValueBool() == state.JSON.ValueBool() &&
		sameVariables(config, state) && applied.Matches(deploy.SourceOf(jobspec))
}

// jobspecInput reports false while the text, or how to read it, is unknown.
func (m jobModel) jobspecInput() (spec.Input, bool) {
	hcl2 := m.hcl2
	return spec.Input{
		Text: m.Jobspec.ValueString(), JSON: m.JSON.ValueBool(),
		Vars: variables(hcl2.Vars), SecretVars: variables(hcl2.VarsWO), MoreVars: hcl2.Vars.IsUnknown() || hcl2.VarsWO.IsUnknown(),
		AllowFS: hcl2.AllowFS.ValueBool(), BaseDir: hcl2.BaseDir.ValueString(), ShowValues: m.ShowValues.ValueBool(),
	}, !m.Jobspec.IsUnknown() && !m.JSON.IsUnknown() && !m.hcl2Unknown && !hcl2.AllowFS.IsUnknown() && !hcl2.BaseDir.IsUnknown()
}

// loadJobspec gives nil then.
func (m jobModel) loadJobspec() (*spec.Spec, error) {
	input, known := m.jobspecInput()
	if !known {
		return nil, nil
	}
	jobspec, err := spec.Load(input)
	if err != nil {
		return nil, invalidJobspec(err)
	}
	return jobspec, nil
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

func invalidJobspec(err error) error { return session.Titled("Invalid jobspec", err) }

// sameText reports whether the jobspec has at most had its comments and white space edited.
func sameText(config, state jobModel) bool {
	return tfvalue.IsSet(config.Jobspec) && spec.SameButForLayout(config.Jobspec.ValueString(), state.Jobspec.ValueString())
}

func sameVariables(config, state jobModel) bool {
	return sameVars(config, state) && config.hcl2.VarsWOVersion.Equal(state.hcl2.VarsWOVersion)
}

// sameVars reports whether the values have at most been written in another way.
func sameVars(config, state jobModel) bool {
	now, before := variables(config.hcl2.Vars), variables(state.hcl2.Vars)
	for name, text := range now {
		if text == nil || before[name] == nil || !spec.SameValue(config.Jobspec.ValueString(), name, *text, *before[name]) {
			return false
		}
	}
	return len(now) == len(before)
}
