package deploy

import (
	"cmp"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A situation is what the inputs alone say of a job.
type situation int

const (
	isNew situation = iota
	// isUnchanged means that there is nothing to do in Nomad.
	isUnchanged
	// isUnchecked means that the job has no edit, but that its refresh could not see Nomad.
	isUnchecked
	// isEdited means that the job has an edit or drift, or an argument that is unknown.
	isEdited
)

func (in Inputs) situation() situation {
	switch {
	case in.Prior == nil:
		return isNew
	case !in.Unknown.Any && in.needsNoRequest():
		return isUnchanged
	case in.allKnown() && in.checksOnly():
		return isUnchecked
	}
	return isEdited
}

// IsUnchanged reports whether the plan keeps each value of the state, changes aside, and so needs no facts.
func (in Inputs) IsUnchanged() bool {
	// A job that differed when it was last seen may be of another kind, which only the jobspec can tell.
	inOutage := in.situation() == isUnchecked && in.Prior.Sight == phase.Unreachable && !in.Prior.Record.Seen.Differs
	return in.situation() == isUnchanged || inOutage
}

func (s situation) isEdit() bool { return s == isNew || s == isEdited }

// A PlanAction is what a plan shows for a job.
type PlanAction string

// The actions of a plan.
const (
	// PlanNothing keeps all that the state has of the job. Other arguments may still change.
	PlanNothing PlanAction = "nothing"
	// PlanCheck is an update that looks at the job, since the refresh could not.
	PlanCheck   PlanAction = "check"
	PlanCreate  PlanAction = "create"
	PlanUpdate  PlanAction = "update"
	PlanReplace PlanAction = "replace"
)

// Facts are what has been read for a plan.
type Facts struct {
	Readings
	// Preview is nil if Nomad was not asked, or did not answer.
	Preview *Preview
	// AppliedSecrets is the digest of the write-only variables, as they were last applied.
	AppliedSecrets record.Digest
}

// A Plan is what an apply is expected to do. With a Refusal, the plan fails.
type Plan struct {
	Action   PlanAction
	Refusal  error
	Warnings []*notice.Notice

	// Changes is the attribute changes. It is nil while that is unknown.
	Changes []string
	// Forecast is for a create, an update or a replacement.
	Forecast Forecast
	// ReplacedBy is the attribute whose change makes it a replacement.
	ReplacedBy string

	// StopsPrior means that the apply stops the job that the state holds.
	StopsPrior bool
	// Key is where the job goes, as far as the jobspec or Nomad has told. Unlike the forecast's, it may differ in the second plan.
	Key stored.Key
	// Intents are for the ledger.
	Intents []ledger.Entry
	// Preview is nil unless Nomad has seen a jobspec that gives the same job each time.
	Preview *Preview
}

// Plan is the one rule for what a plan shows. All that it gives as known follows from the inputs and the local readings,
// because the second plan must give the same, and Nomad may answer otherwise by then.
func (in Inputs) Plan(facts Facts) Plan {
	key, err := in.checkLocally()
	if err != nil {
		return Plan{Refusal: err}
	}
	var plan Plan
	switch in.situation() {
	case isUnchanged:
		plan = in.planUnchanged(key)
	case isUnchecked:
		plan = Plan{Action: PlanCheck, Key: key, Changes: []string{in.Prior.Sight.Reason()}}
	case isNew, isEdited:
		plan = in.planEdit(key, facts)
	}
	leavesIgnoredJob := in.ignoresOutsideEdit() && in.situation() == isUnchecked
	if in.Prior != nil && !in.needsNoRequest() && !leavesIgnoredJob {
		plan = in.withFateOfPrior(plan)
	}
	plan.Intents = in.intents(plan)
	plan.Warnings = slices.DeleteFunc(plan.Warnings, func(warning *notice.Notice) bool { return warning == nil })
	if in.Phase == phase.Apply {
		// An apply prints the warnings of its second plan too, which the first has given.
		plan.Warnings = nil
	}
	return plan
}

// checkLocally gives the job's key, or what is wrong whatever Nomad says.
func (in Inputs) checkLocally() (stored.Key, error) {
	key, err := in.localKey()
	if err != nil || in.Spec == nil {
		return key, err
	}
	return key, cmp.Or(in.CheckMultiregion(in.Spec.Multiregion), in.checkFilesOfSecondPlan())
}

func (in Inputs) planUnchanged(key stored.Key) Plan {
	plan := Plan{Action: PlanNothing, Key: key}
	if seen := in.Prior.Record.Seen; seen.Kind != "" {
		plan.Refusal = in.CheckKind(seen.Kind, seen.Finite)
	}
	return plan
}

func (in Inputs) planEdit(key stored.Key, facts Facts) Plan {
	plan := Plan{Action: PlanUpdate, Key: key, Forecast: in.forecast(key, facts.Readings)}
	switch {
	case in.Prior == nil:
		plan.Action, plan.Changes = PlanCreate, []string{}
	case in.allKnown() && facts.areComplete():
		// While an argument is unknown the list has to be, since it cannot grow between the plan and the apply.
		plan.Changes = append([]string{}, in.changes(key, facts.Readings)...)
	}
	plan.Warnings = in.editWarnings(key, facts, plan.Changes)
	if facts.Preview != nil && !in.Spec.Volatile {
		plan.Key, plan.Preview = facts.Preview.Key, facts.Preview
	}
	return plan
}

// withFateOfPrior says what becomes of the job that the state holds. It makes the update a replacement where Nomad or the user asks.
func (in Inputs) withFateOfPrior(plan Plan) Plan {
	kind := in.localKind()
	if plan.Preview != nil {
		kind = plan.Preview.Job.Kind()
	}
	moves := !in.updates(plan.Key)
	changesKind := !moves && in.changesKind(plan.Key, kind)
	replaces := in.Phase.MayReplace() && (changesKind || moves && in.ReplaceOnRename && in.StopOld)

	plan.StopsPrior = moves && in.StopOld || changesKind
	switch {
	case moves:
		plan.Warnings = append(plan.Warnings, in.moveNotice(plan.Key, replaces))
	case !plan.Key.IsNamed() && !in.StopOld && !in.allKnown():
		plan.Warnings = append(plan.Warnings, in.mayMoveNotice())
	case changesKind:
		plan.Warnings = append(plan.Warnings, in.kindNotice(kind))
	}
	if in.RunOnce && in.Wait && in.Edited.SameSource() && !moves && !in.Edited.Triggers {
		plan.Warnings = append(plan.Warnings, in.Prior.runOnceNotice())
	}
	if replaces {
		// Terraform heeds only an attribute whose planned value differs, and this forecast leaves each unknown or new.
		// The plan of the create follows, and gives the values that count.
		plan.Action, plan.ReplacedBy = PlanReplace, replacedBy(in.Prior.Key, plan.Key)
		plan.Changes, plan.Forecast = nil, in.forecast(plan.Key, Readings{})
	}
	return plan
}

// changesKind reports whether Nomad would refuse the job as an update of the prior one. Empty parts are not known.
func (in Inputs) changesKind(key stored.Key, kind string) bool {
	seen := in.Prior.Record.Seen
	known := key.IsNamed() && kind != "" && seen.Kind != ""
	return known && kind != seen.Kind && !seen.Missing
}

func replacedBy(from, to stored.Key) (attribute string) {
	switch {
	case !from.Matches(stored.Key{ID: to.ID}):
		return "id"
	case !from.Matches(stored.Key{Namespace: to.Namespace}):
		return "namespace"
	case !from.Matches(to):
		return "region"
	}
	return "type"
}
