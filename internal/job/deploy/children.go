package deploy

import (
	"context"
	"fmt"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// shownChildren is how many of them a message names.
const shownChildren = 10

// StoppedPrior is the job that a plan stops. A delete goes by the state's settings, and an update by the new ones.
func (in Inputs) StoppedPrior(plan Plan) Prior {
	stopped := *in.Prior
	if plan.Action != PlanReplace {
		stopped.StopChildren = in.StopChildren
	}
	return stopped
}

// ChildrenNotice is for the plan of a destroy, a replacement or a new ID. It names the launched jobs that run, and is nil if none does.
func (d *Deployer) ChildrenNotice(ctx context.Context, prior Prior) *notice.Notice {
	if prior.Sight.Blind() {
		return nil
	}
	return childrenNotice(ctx, d.Cluster.ForPlan(), prior)
}

func childrenNotice(ctx context.Context, client cluster.Client, parent Prior) *notice.Notice {
	if !stored.Launches(parent.Record.Seen.Kind) {
		return nil
	}
	children, err := stored.Children(ctx, client, parent.Key)
	var ids []string
	for _, child := range children {
		if child.Status != stored.StatusDead {
			ids = append(ids, child.ID)
		}
	}
	if err == nil && len(ids) == 0 {
		return nil
	}
	return describeChildren(parent, ids).About(parent.Key.Brief())
}

// describeChildren has no IDs if they could not be listed.
func describeChildren(parent Prior, ids []string) *notice.Notice {
	list := "They could not be listed, which takes list-jobs."
	if more := len(ids) - shownChildren; more > 0 {
		ids = append(ids[:shownChildren:shownChildren], fmt.Sprintf("and %d more", more))
	}
	if len(ids) > 0 {
		list = "These have not ended:\n\n  " + strings.Join(ids, "\n  ")
	}
	if parent.StopChildren {
		return notice.New("The jobs that it launched are stopped too",
			"Because of stop_children_on_destroy, apply also stops the jobs that %s has launched. %s", parent.Key, list)
	}
	return notice.New("The jobs that it launched keep running", "The stop of %s does not stop the jobs that it has launched. %s\n\n"+
		`To stop them too, first apply with stop_children_on_destroy = true, or use "nomad job stop".`, parent.Key, list)
}
