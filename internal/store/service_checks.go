package store

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/nomad/api"
	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// checksAtOnce leaves the rest of a plan some of the cluster's requests, while nodes hang.
const checksAtOnce = 16

// An Instance is a registration with the results of its checks. Status is nil if they were not read.
type Instance struct {
	api.ServiceRegistration
	Status *string
	Checks []cluster.CheckResult
}

// ReadChecks fills in the instances. It asks once for each allocation, and no more of a node that has let a request time out.
func ReadChecks(ctx context.Context, client cluster.Client, instances []Instance) error {
	byAllocation := map[string][]*Instance{}
	for i := range instances {
		instances[i].Status = new("unknown")
		byAllocation[instances[i].AllocID] = append(byAllocation[instances[i].AllocID], &instances[i])
	}
	var silentNodes sync.Map
	var reads errgroup.Group
	reads.SetLimit(checksAtOnce)
	for id, sharing := range byAllocation {
		reads.Go(func() error {
			node := sharing[0].NodeID
			if _, isSilent := silentNodes.Load(node); isSilent {
				return nil
			}
			results, err := client.Cluster().Within(0).Checks(ctx, id, sharing[0].Namespace)
			switch unreachable, _ := errors.AsType[*cluster.UnreachableError](err); {
			case cluster.IsDenied(err):
				return err
			case unreachable != nil && unreachable.IsSilence():
				silentNodes.Store(node, true)
			case err == nil:
				for _, instance := range sharing {
					instance.takeResults(results)
				}
			}
			return ctx.Err()
		})
	}
	return reads.Wait()
}

// takeResults picks the instance's own from those of its allocation. The worst of them is its status.
func (i *Instance) takeResults(results []cluster.CheckResult) {
	i.Checks = slices.DeleteFunc(slices.Clone(results), func(result cluster.CheckResult) bool { return !i.isCheckedBy(result) })
	slices.SortFunc(i.Checks, func(a, b cluster.CheckResult) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Task, b.Task), strings.Compare(a.Status, b.Status))
	})
	i.Status = new("success")
	for _, result := range i.Checks {
		if result.Status != "success" && *i.Status != "failure" {
			i.Status = &result.Status
		}
	}
}

var quotedVariable = regexp.MustCompile(`\\\$\\\{.*?\\\}`)

// isCheckedBy has to allow for a result whose service is still named as in "${NOMAD_TASK_NAME}-http": Nomad fills in
// a task's variables only for the registration. That one's ID has its task, or "group-" and its group.
func (i *Instance) isCheckedBy(result cluster.CheckResult) bool {
	owner := strings.TrimPrefix(i.ID, "_nomad-task-"+i.AllocID+"-")
	isOfTheTask := strings.HasPrefix(owner, result.Task+"-"+i.ServiceName+"-")
	if !strings.Contains(result.Service, "${") {
		return result.Service == i.ServiceName && (isOfTheTask || strings.HasPrefix(owner, "group-"))
	}
	name := regexp.MustCompile("^" + quotedVariable.ReplaceAllString(regexp.QuoteMeta(result.Service), ".*") + "$")
	return isOfTheTask && name.MatchString(i.ServiceName)
}
