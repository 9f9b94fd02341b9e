package drain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Cost is a plan's warning of what the drain of these nodes will do. It may go by a read that began after the given time.
func (d *Drainer) Cost(ctx context.Context, nodes roster.Nodes, s Settings, earliest time.Time) *notice.Notice {
	if len(nodes) == 0 {
		return nil
	}
	now, _, err := d.work.After(ctx, earliest, func() (work, error) { return readWork(ctx, d.Cluster.ForPlan()) })
	costs := now.costs(nodes, s.Deadline)
	switch {
	case err != nil:
		costs = append(costs, "What runs there could not be read: "+notice.Sentence(err.Error()))
	case costs == nil:
		costs = []string{"No group of one, batch job or host volume was found there."}
	}
	return notice.New("This plan drains nodes", "Apply drains %s.\n\n%s", nodes, strings.Join(costs, "\n"))
}

func (w work) costs(nodes roster.Nodes, deadline time.Duration) (costs []string) {
	sizes := map[taskGroup]int{}
	for _, a := range w.allocations {
		if a.stays() {
			sizes[a.group()]++
		}
	}
	for _, a := range w.allocations {
		switch {
		case !a.stays() || nodes.ByID(a.NodeID) == nil:
		case a.JobType == api.JobTypeBatch || a.JobType == api.JobTypeSysbatch:
			costs = append(costs, fmt.Sprintf("Cut off unless it ends within %s: %s.", deadline, a.group().job()))
		case a.JobType == api.JobTypeService && sizes[a.group()] == 1:
			costs = append(costs, fmt.Sprintf("An outage, since its one allocation stops before the next starts: %s.", a.group()))
		}
	}
	for _, n := range nodes {
		for name := range n.HostVolumes {
			costs = append(costs, fmt.Sprintf("Cannot move, nor can its data: host volume %q of node %q.", name, n.Name))
		}
	}
	slices.Sort(costs)
	return slices.Compact(costs)
}
