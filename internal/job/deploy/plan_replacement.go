package deploy

import (
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// PlanReplacement follows the plan of each create, which may be the second half of a replacement, or all of a tainted resource's.
// It leaves in private state what the delete needs to know, and refuses to run again a job that may have had its run.
func (d *Deployer) PlanReplacement(in Inputs, plan Plan, private record.Private) error {
	next := record.Replacement{Tainted: !private.HasJob(), RunOnce: in.RunOnce}
	if next.Tainted {
		next.Candidates, next.Blind = d.refreshed.candidates(plan.Key)
	}
	hasPredecessor := !next.Tainted || len(next.Candidates) > 0
	next.Successor = in.successor(plan, hasPredecessor)
	private.SetReplacement(&next)
	return admitRerun(plan, next)
}

// successor carries the jobspec only for a delete that is known to come, since it makes each saved plan larger.
func (in Inputs) successor(plan Plan, withJobspec bool) record.Successor {
	next := record.Successor{
		Key: plan.Key, KeyIsFinal: in.keyIsFinal(plan), Kind: in.localKind(),
		Namespace: in.Namespace, DefaultRegion: in.Region, PolicyOverride: in.PolicyOverride,
	}
	if plan.Preview != nil {
		next.Sizes = plan.Preview.Sizes
	}
	next.Preserve = in.Preserve
	if in.Unknown.PreserveCounts {
		// No count is known to fall. The create checks again.
		next.Preserve.Counts = true
	}
	if withJobspec && in.Spec != nil {
		next.Input, next.Files = new(in.Jobspec.WithoutSecretValues()), in.Spec.Files
	}
	return next
}

func (in Inputs) keyIsFinal(plan Plan) bool {
	if !plan.Key.IsNamed() || in.regionIsUnknown() {
		return false
	}
	return plan.Preview != nil || in.Spec.Region.Known && !in.Spec.Multiregion
}

// admitRerun is for a tainted run_once job. Its apply could not refuse under create_before_destroy, where it has no record.
func admitRerun(plan Plan, next record.Replacement) error {
	if !next.RunOnce {
		return nil
	}
	for _, held := range next.Candidates {
		switch last := held.Record; {
		case plan.Key.Region == "" && last.Source.OwnRegion:
			// That is the same job in another region, which names its region where this one does not.
		case plan.Preview != nil:
			sameJob := last.Parsed == plan.Preview.digest && maps.Equal(last.Written, plan.Preview.Sizes.Counts)
			if sameJob && last.OutcomeIsLost() {
				return outcomeUnknown(plan.Key)
			}
		case next.Blind && last.OutcomeIsOpen():
			return outcomeUnseen(held.Key)
		}
	}
	return nil
}
