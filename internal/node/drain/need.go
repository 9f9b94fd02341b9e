package drain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// A need is the room for some allocations of a service, as a group that any job can hold.
// It has only what the scheduler looks at, and so no configuration, template or secret.
type need struct {
	taskGroup
	pool  string
	group api.TaskGroup
}

// needsOf is for the moving allocations of one group, and so many more. Others are all allocations of the job.
func needsOf(spec api.Job, moving []allocation, extra int, others []allocation) (needs []need) {
	of := moving[0].group()
	group := spec.LookupTaskGroup(of.Name)
	if group == nil {
		return nil
	}
	whole := need{taskGroup: of, pool: cmp.Or(valueOf(spec.NodePool), api.NodePoolDefault), group: api.TaskGroup{
		Count: new(len(moving) + extra), Networks: group.Networks, Update: &api.UpdateStrategy{MaxParallel: new(0)},
		EphemeralDisk: &api.EphemeralDisk{SizeMB: valueOf(group.EphemeralDisk).SizeMB},
		Affinities:    slices.Concat(spec.Affinities, group.Affinities), Spreads: slices.Concat(spec.Spreads, group.Spreads),
	}}
	whole.group.Constraints = slices.Concat(spec.Constraints, group.Constraints, placeOf(spec, whole.pool))
	for _, a := range others {
		isRival := hasDistinctHosts(spec.Constraints) || hasDistinctHosts(group.Constraints) && a.TaskGroup == of.Name
		if isRival && a.stays() {
			whole.group.Constraints = append(whole.group.Constraints, api.NewConstraint("${node.unique.id}", "!=", a.NodeID))
		}
	}
	for _, task := range group.Tasks {
		whole.group.Tasks = append(whole.group.Tasks, &api.Task{
			Name: task.Name, Driver: task.Driver, Constraints: task.Constraints, Affinities: task.Affinities, Resources: task.Resources,
			Lifecycle: task.Lifecycle, LogConfig: task.LogConfig,
		})
	}
	if !hasVolume(*group, func(v *api.VolumeRequest) bool { return v.PerAlloc }) {
		return []need{whole.withVolumes(group.Volumes, moving[0])}
	}
	for _, a := range moving {
		one := whole.withVolumes(group.Volumes, a)
		one.group.Count = new(1)
		needs = append(needs, one)
	}
	return needs
}

// placeOf turns the job's pool and datacenters into constraints.
func placeOf(spec api.Job, pool string) (constraints []*api.Constraint) {
	if pool != api.NodePoolAll {
		constraints = append(constraints, api.NewConstraint("${node.pool}", "=", pool))
	}
	if len(spec.Datacenters) > 0 && !slices.Contains(spec.Datacenters, "*") {
		constraints = append(constraints, api.NewConstraint("${node.datacenter}", "regexp", wildcards(spec.Datacenters...)))
	}
	return constraints
}

// wildcards gives a regular expression for any of these texts, in which * stands for anything.
func wildcards(patterns ...string) string {
	var quoted []string
	for _, pattern := range patterns {
		quoted = append(quoted, strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}

func hasDistinctHosts(constraints []*api.Constraint) bool {
	return slices.ContainsFunc(constraints, func(c *api.Constraint) bool {
		return c.Operand == api.ConstraintDistinctHosts && c.RTarget != "false"
	})
}

func hasVolume(group api.TaskGroup, wanted func(*api.VolumeRequest) bool) bool {
	for _, volume := range group.Volumes {
		if wanted(volume) {
			return true
		}
	}
	return false
}

// withVolumes asks for a CSI volume as a reader, since the allocation that is to move still holds the claim to write.
// A sticky host volume ties the allocation to its node.
func (n need) withVolumes(volumes map[string]*api.VolumeRequest, moving allocation) need {
	n.group.Volumes = map[string]*api.VolumeRequest{}
	for name, volume := range volumes {
		request := *volume
		if request.PerAlloc {
			request.Source, request.PerAlloc = request.Source+moving.Name[strings.LastIndex(moving.Name, "["):], false
		}
		if request.Type == "csi" {
			request.ReadOnly, request.AccessMode, request.MountOptions = true, string(api.CSIVolumeAccessModeMultiNodeReader), nil
		}
		if request.Sticky {
			tie := api.NewConstraint("${node.unique.id}", "=", moving.NodeID)
			n.group.Constraints, request.Sticky = append(slices.Clone(n.group.Constraints), tie), false
		}
		n.group.Volumes[name] = &request
	}
	return n
}

// abroad is the group for the dry run of another namespace, which has other volumes, and may allow only that driver.
func (n need) abroad(driver string) api.TaskGroup {
	group := n.group
	group.Volumes, group.Tasks = nil, nil
	for _, task := range n.group.Tasks {
		standIn := *task
		hasDriver := api.NewConstraint(fmt.Sprintf("${attr.driver.%s}", task.Driver), api.ConstraintAttributeIsSet, "")
		standIn.Driver, standIn.Constraints = driver, append(slices.Clone(task.Constraints), hasDriver)
		group.Tasks = append(group.Tasks, &standIn)
	}
	return group
}
