package drain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// mostListed bounds the jobs that one sentence names.
const mostListed = 20

// A Forecast is for the plan of a destroy.
type Forecast struct {
	// Settings is nil without a drain block.
	Settings *Settings
	// Nodes are those that go, and All those of the cluster. Others are the IDs that other resources of this plan are known to drain.
	Nodes, All roster.Nodes
	Others     []string
	Emptying   Emptying
	// Earliest is the time after which a read that is shared may have begun.
	Earliest time.Time
}

// Cost is a plan's warning of what the destroy does to the nodes' work. It is nil if there is nothing to say.
func (d *Drainer) Cost(ctx context.Context, f Forecast) *notice.Notice {
	if len(f.Nodes) == 0 {
		return nil
	}
	client := d.Cluster.ForPlan()
	var now work
	var all services
	err := d.checkSeesAllJobs(ctx, client)
	if err == nil {
		now, _, err = d.work.After(ctx, f.Earliest, func() (work, error) { return readWork(ctx, client) })
	}
	if err == nil {
		all, err = d.jobs.servicesOn(ctx, client, now, f.Nodes.IDs())
	}
	if f.Settings == nil {
		return f.withoutDrain(now, all, err == nil)
	}
	lines := f.costs(now, all, func(s service) bool { return d.surges(*f.Settings, s) })
	if err != nil {
		lines = []string{"What runs there could not be read. " + notice.Sentence(err.Error())}
	}
	return notice.New("This plan drains nodes", "Apply drains %s.\n\n%s", f.Nodes, strings.Join(lines, "\n\n"))
}

func (f Forecast) withoutDrain(now work, all services, isSighted bool) *notice.Notice {
	running := where(now.on(f.Nodes.IDs()...), func(a allocation) bool { return a.stays() && a.JobType != api.JobTypeSystem })
	if isSighted && len(running) == 0 {
		return nil
	}
	what := "whatever runs there"
	if isSighted {
		what = jobNames(running)
	}
	text := fmt.Sprintf("Nothing drains %s. If the machine goes too, the work on it dies with it, and starts elsewhere only once Nomad "+
		"has missed the node: %s. To move the work first, add a drain block.", f.Nodes, what)
	return notice.New("The work on the node is left to die", "%s", strings.Join(append([]string{text}, f.hostVolumes(all)...), "\n\n"))
}

// costs has a paragraph for each kind of thing that the drain does.
func (f Forecast) costs(now work, all services, surges func(service) bool) (lines []string) {
	ids := f.Nodes.IDs()
	emptied := emptiedPools(f.All, ids, poolQuery{leavingIDs: slices.Concat(ids, f.Others)})
	var moving, stopping, batch []allocation
	for _, a := range where(now.on(ids...), allocation.stays) {
		isLeftWithoutNode := f.Emptying == Empties && slices.Contains(emptied, f.Nodes.ByID(a.NodeID).NodePool)
		switch {
		case a.isBatch():
			batch = append(batch, a)
		case a.JobType != api.JobTypeService:
		case isLeftWithoutNode:
			stopping = append(stopping, a)
		default:
			moving = append(moving, a)
		}
	}
	switch {
	case len(moving) > 0:
		lines = append(lines, fmt.Sprintf("Moving to other nodes: %s of %s.", counted(len(moving), "allocation"), jobNames(moving)))
	case len(stopping) == 0:
		lines = append(lines, "No service runs there.")
	}
	for _, pool := range emptied {
		lines = append(lines, f.emptying(pool))
	}
	if len(stopping) > 0 {
		lines = append(lines, fmt.Sprintf("Stopping, unless another pool can take them: %s of %s.",
			counted(len(stopping), "allocation"), jobNames(stopping)))
	}
	for _, s := range all.sorted() {
		if slices.ContainsFunc(moving, func(a allocation) bool { return a.group() == s.taskGroup }) {
			lines = append(lines, s.costs(ids, surges(s))...)
		}
	}
	if len(batch) > 0 {
		lines = append(lines, fmt.Sprintf("Cut off unless they end within %s: %s.", f.Settings.Deadline, jobNames(batch)))
	}
	return append(lines, f.hostVolumes(all)...)
}

func (f Forecast) emptying(pool string) string {
	switch {
	case f.Emptying == Empties:
		return fmt.Sprintf("This empties node pool %q, unless a new nomad_node or group takes the place of this one.", pool)
	case f.Settings.Proceed:
		return fmt.Sprintf("This empties node pool %q, unless a new node joins it first.", pool)
	}
	return fmt.Sprintf("Node pool %q has no other node. Unless a new one joins it first, the apply refuses to empty it.", pool)
}

func (s service) costs(nodeIDs []string, surges bool) (lines []string) {
	size, outage := s.surgeSize(nodeIDs), s.outageReason(nodeIDs)
	switch {
	case surges && !s.isRaised() && s.surgeObstacle(size) != "":
		lines = append(lines, fmt.Sprintf("The apply will refuse the surge of %s: %s.", s, s.surgeObstacle(size)))
	case surges:
		lines = append(lines, fmt.Sprintf("A surge, and so no outage: %s gets %s more until it has moved.", s, counted(size, "allocation")))
	case outage != "" && s.noWayBack() != "":
		lines = append(lines, fmt.Sprintf(`An outage that the apply refuses, unless on_no_room is "proceed": %s, since %s. %s`,
			s, s.noWayBack(), outage))
	case outage != "":
		lines = append(lines, fmt.Sprintf("An outage: %s. %s To avoid that, add %q to surge.", s, outage, s.JobID+"@"+s.Namespace))
	}
	switch disk := valueOf(s.spec.EphemeralDisk); {
	case valueOf(disk.Migrate):
		lines = append(lines, fmt.Sprintf("A disk is copied: %s takes its ephemeral disk along. It starts empty if the copy fails.", s))
	case valueOf(disk.Sticky):
		lines = append(lines, fmt.Sprintf("A disk is lost: %s has a sticky ephemeral disk that does not migrate.", s))
	}
	return lines
}

// outageReason goes by the allocations that the group has, whether or not they are healthy yet.
func (s service) outageReason(nodeIDs []string) string {
	members := s.members()
	isApart := slices.ContainsFunc(members, func(a allocation) bool { return a.NodeID != members[0].NodeID })
	canaries := s.countOf(allocation.stays) - len(members)
	switch {
	case len(members) == 0 || isApart || !slices.Contains(nodeIDs, members[0].NodeID):
		return ""
	case len(members) == 1:
		return "Its one allocation stops before the next starts."
	case s.maxParallel == 0 || s.maxParallel >= len(members):
		return fmt.Sprintf("Its %d allocations stop together, since migrate.max_parallel is %d.", len(members), s.maxParallel)
	case s.maxParallel+canaries >= len(members):
		return fmt.Sprintf("Its %d allocations stop together, since Nomad counts its canaries as healthy.", len(members))
	}
	return ""
}

func (f Forecast) hostVolumes(all services) (lines []string) {
	for _, n := range f.Nodes {
		for _, name := range slices.Sorted(maps.Keys(n.HostVolumes)) {
			line := fmt.Sprintf("Data that cannot move: host volume %q of node %q.", name, n.Name)
			users := where(all.sorted(), func(s service) bool {
				return len(s.stayingOn(n.ID)) > 0 && hasVolume(s.spec, func(v *api.VolumeRequest) bool {
					return v.Type == "host" && (v.Source == name || v.PerAlloc && strings.HasPrefix(name, v.Source+"["))
				})
			})
			if len(users) > 0 {
				line += fmt.Sprintf(" It is in use by %s. To keep the data, do not replace the machine in one apply: add the new machine "+
					"with a volume of its own, stop the job, copy the data, and only then remove the old one. "+
					`See "A machine with a host volume" in the guide "Replacing machines".`, joined(users, service.String))
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func jobNames(allocations []allocation) string {
	unique := map[string]bool{}
	for _, a := range allocations {
		unique[a.group().job().Brief()] = true
	}
	jobs := slices.Sorted(maps.Keys(unique))
	if len(jobs) > mostListed {
		jobs = append(jobs[:mostListed], fmt.Sprintf("and %d more", len(jobs)-mostListed))
	}
	return strings.Join(jobs, ", ")
}
