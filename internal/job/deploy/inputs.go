package deploy

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Inputs are all that a plan or an apply knows before it asks Nomad.
type Inputs struct {
	Arguments
	Phase phase.Phase
	// Spec is the loaded jobspec. It is nil while that is unknown.
	Spec *spec.Spec
	// Prior is nil for a create. Edited is then empty.
	Prior  *Prior
	Edited InputDiff
}

// InputsOf loads the jobspec, and compares it with the prior one if there is one.
func InputsOf(arguments Arguments, prior *Prior, during phase.Phase) (Inputs, error) {
	jobspec, err := arguments.load()
	return Inputs{Arguments: arguments, Phase: during, Spec: jobspec}.over(prior), err
}

// PlannedInputs is InputsOf for a plan.
func PlannedInputs(arguments Arguments, prior *Prior, during phase.Phase) (Inputs, error) {
	return InputsOf(arguments.expectingSecrets(prior), prior, during)
}

// UneditedInputs is PlannedInputs for arguments that the CLI has found to be as they were.
// It loads the jobspec only if files or write-only variables may still make the job differ.
func UneditedInputs(arguments Arguments, prior *Prior, during phase.Phase) (Inputs, error) {
	source := prior.Record.Source
	selfContained := source.Known && len(source.Files) == 0 && !source.Secret && len(arguments.Jobspec.SecretVars) == 0
	if !selfContained {
		return PlannedInputs(arguments, prior, during)
	}
	in := Inputs{Arguments: arguments, Phase: during, Prior: prior, Edited: diffArguments(prior.Arguments, arguments)}
	return in.withDefaults(), nil
}

// over makes the inputs those of an update of prior, unless that is nil.
func (in Inputs) over(prior *Prior) Inputs {
	in.Prior = prior
	if prior != nil {
		in.Edited = diffArguments(prior.Arguments, in.Arguments)
		in.Edited.Source = in.sourceDiffers()
	}
	return in.withDefaults()
}

func (in Inputs) sourceDiffers() bool {
	if in.Spec != nil && in.omitsSecretsOf(in.Prior) {
		return false
	}
	return in.Spec == nil || !in.Spec.Complete || !in.Prior.Record.Source.Matches(sourceOf(in.Spec))
}

// withDefaults settles the default of run_once. Where only Nomad can tell the job's kind, it is taken to stay.
func (in Inputs) withDefaults() Inputs {
	var remembered record.OfJob
	if in.Prior != nil {
		remembered = in.Prior.Record
	}
	finite := remembered.Seen.Finite
	if kind := in.localKind(); kind != "" {
		finite = stored.IsFinite(kind)
	}
	in.Settings = in.For(finite, remembered.Run.Site)
	return in
}

// localKind is the job's kind, or empty if only Nomad can tell.
func (in Inputs) localKind() string {
	if in.Spec == nil || !in.Spec.Type.Known || in.Spec.DynamicKind {
		return ""
	}
	return stored.Kind(in.Spec.Type.Value, in.Spec.Periodic, in.Spec.Parameterized)
}

// localKey is where the job goes, as far as that is known without Nomad.
func (in Inputs) localKey() (stored.Key, error) {
	if in.Spec == nil {
		return stored.Key{}, nil
	}
	key, err := in.Locate(in.Spec, nil, in.currentRegion())
	if in.Unknown.Namespace {
		key.Namespace = ""
	}
	return key, err
}

func (in Inputs) currentRegion() string {
	if in.Prior == nil {
		return ""
	}
	return in.Prior.Key.Region
}

// regionIsUnknown is true if the provider's region may yet move the job.
func (in Inputs) regionIsUnknown() bool {
	return in.Unknown.Region && (in.Spec == nil || !sourceOf(in.Spec).OwnRegion)
}

func (in Inputs) allKnown() bool { return !in.Unknown.Any && !in.regionIsUnknown() }

// blind is true of an update whose plan's refresh could not see Nomad.
func (in Inputs) blind() bool { return in.Prior != nil && in.Prior.Sight.Blind() }

// updates reports whether the state holds the job under this key.
func (in Inputs) updates(key stored.Key) bool { return in.Prior != nil && in.Prior.Key.Matches(key) }

// restarts reports whether the allocations are to be replaced, even if the job is as it was.
func (in Inputs) restarts() bool {
	return in.Edited.Triggers || in.Prior != nil && in.Prior.Record.RestartUndone
}

// asksTheSame reports whether an update asks Nomad for the same as the last apply did.
func (in Inputs) asksTheSame() bool {
	prior := in.Prior
	source := prior.Record.Source
	if !source.Known && in.Spec != nil {
		source = sourceOf(in.Spec)
	}
	edited := in.Edited
	// If the jobspec is ignored, so are the files that it reads.
	edited.Source = edited.Source && !in.ignoresJobspec()
	preservesTheSame := prior.Preserve.Resources == in.Preserve.Resources && slices.Equal(prior.Preserve.Fields, in.Preserve.Fields)
	sameJob := edited.SameSource() && preservesTheSame && staysUnder(source, prior.Key, in.Settings)
	beginsToPromote := in.promotes() && !prior.promotes()
	return sameJob && !in.stopsPreservingCount() && !beginsToPromote && !in.Edited.Triggers
}

func (in Inputs) stopsPreservingCount() bool {
	seen := in.Prior.Record.Seen
	for group := range seen.Counts {
		scalable := slices.Contains(seen.Scalable, group)
		if in.Prior.Preserve.MayCount(group, scalable) && !in.Preserve.MayCount(group, scalable) {
			return true
		}
	}
	return false
}

// needsNoRequest reports whether an update changes only how Terraform treats the job, and so leaves Nomad alone.
func (in Inputs) needsNoRequest() bool {
	if in.Prior == nil {
		return false
	}
	toRerun := in.RerunIfDead && in.Prior.Finished
	needsRepair := (in.Prior.Drifted || toRerun) && !in.ignoresOutsideEdit()
	return in.asksTheSame() && !in.blind() && !needsRepair
}

// checksOnly reports whether an update is planned only because its plan could not see Nomad.
func (in Inputs) checksOnly() bool { return in.blind() && in.asksTheSame() }

// waits reports whether the apply follows the rollout. An old job that runs is stopped only once its successor does.
func (in Inputs) waits(live Live) bool { return in.Wait || live.OldJobRuns }
