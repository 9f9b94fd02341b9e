package drain

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

// A shortage is a service for which the scheduler finds no place.
type shortage struct {
	taskGroup
	metric *api.AllocationMetric
}

// proveRoom asks the scheduler about the work of all nodes that leave in this apply. It asks again only if a node has dropped out.
func (r *run) proveRoom(ctx context.Context) ([]shortage, error) {
	usable := r.all.Where(roster.Node.TakesWork).IDs()
	hasLostNode := slices.ContainsFunc(r.provedOn, func(id string) bool { return !slices.Contains(usable, id) })
	if r.isRoomProved && !hasLostNode {
		return nil, nil
	}
	needs, err := r.needs(ctx)
	if err != nil {
		return nil, err
	}
	own, namespaces := map[taskGroup]bool{}, map[string]bool{}
	for _, n := range needs {
		if len(r.mustKeep(r.services[n.taskGroup])) > 0 {
			own[n.taskGroup], namespaces[n.Namespace] = true, true
		}
	}
	var shortages []shortage
	// Volumes, quotas and the token's rights go by the namespace, so each has its own dry run, with the work of all.
	for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		unplaced, err := dryRun(ctx, r.client, probeJob(namespace, needs))
		if err != nil {
			return nil, roomUnproved(namespace, err)
		}
		for i, n := range needs {
			metric := unplaced[probeGroupName(i)]
			isNamed := slices.ContainsFunc(shortages, func(s shortage) bool { return s.taskGroup == n.taskGroup })
			if metric != nil && own[n.taskGroup] && !isNamed {
				shortages = append(shortages, shortage{n.taskGroup, metric})
			}
		}
	}
	r.isRoomProved, r.provedOn = shortages == nil, usable
	return shortages, nil
}

// needs has each allocation in its own version of the job, which beside a canary is not the latest.
func (r *run) needs(ctx context.Context) (needs []need, err error) {
	for _, s := range r.services.sorted() {
		byVersion := map[uint64][]allocation{}
		for _, a := range s.stayingOn(r.leavingIDs...) {
			if s.count > 0 && (!slices.Contains(r.NodeIDs, a.NodeID) || !r.acceptsOutageOn(a.NodeID)) {
				byVersion[a.JobVersion] = append(byVersion[a.JobVersion], a)
			}
		}
		extra := 0
		if r.wantsSurge(s) {
			extra = s.surgeSize(r.leavingIDs)
		}
		for _, version := range slices.Sorted(maps.Keys(byVersion)) {
			spec := s.job.spec
			if version != s.job.live.Version {
				if spec, err = readJobOf(ctx, r.client, byVersion[version][0]); err != nil {
					return nil, err
				}
			}
			needs = append(needs, needsOf(spec, byVersion[version], extra, r.now.byJob[s.taskGroup.job()])...)
			extra = 0
		}
	}
	return needs, nil
}

func readJobOf(ctx context.Context, client cluster.Client, a allocation) (api.Job, error) {
	whole, err := cluster.Call[struct{ Job api.Job }](ctx, client, cluster.Request{
		Path: "/v1/allocation/" + url.PathEscape(a.ID), Namespace: a.Namespace, Needs: "read-job",
	})
	return whole.Job, err
}

// probeJob has an ID that no job has, and the lowest priority, so that its room is none that it takes from other work.
func probeJob(namespace string, needs []need) api.Job {
	probe := api.Job{
		ID: new("terraform-drain-" + rand.Text()), Namespace: &namespace, Type: new(api.JobTypeService), Priority: new(1),
		Datacenters: []string{"*"}, NodePool: new(needs[0].pool),
	}
	native := needs[slices.IndexFunc(needs, func(n need) bool { return n.Namespace == namespace })]
	for i, n := range needs {
		group := n.group
		if n.Namespace != namespace {
			group = n.abroad(native.group.Tasks[0].Driver)
		}
		group.Name = new(probeGroupName(i))
		probe.TaskGroups = append(probe.TaskGroups, &group)
		if n.pool != *probe.NodePool {
			probe.NodePool = new(api.NodePoolAll)
		}
	}
	return probe
}

func probeGroupName(position int) string { return fmt.Sprint("g", position) }

func dryRun(ctx context.Context, client cluster.Client, probe api.Job) (map[string]*api.AllocationMetric, error) {
	request := stored.Key{ID: *probe.ID, Namespace: *probe.Namespace}.Request("/plan")
	request.Method, request.DryRun, request.Needs = http.MethodPut, true, "plan-job or submit-job"
	request.Body = api.JobPlanRequest{Job: &probe}
	plan, err := cluster.Call[api.JobPlanResponse](ctx, client, request)
	return plan.FailedTGAllocs, err
}

func roomUnproved(namespace string, err error) error {
	if rejected, ok := errors.AsType[*cluster.RejectedError](err); ok {
		return cannotProveRoom(fmt.Sprintf("Nomad has refused the dry run in namespace %q (%s).", namespace, rejected.Message))
	}
	if cluster.IsDenied(err) {
		return cannotProveRoom(fmt.Sprintf("The token may not have the scheduler try that. Give it plan-job or submit-job in namespace %q.",
			namespace))
	}
	return err
}
