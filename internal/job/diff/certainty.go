package diff

import (
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Part is a field of the job or, with a Group, of that group, under the jobspec's name.
// "group" stands for the groups' names, "scaling" for its bounds, and "task" for the tasks' names, drivers, meta and volume mounts.
type Part struct{ Group, Name string }

// Knows reports whether any Nomad will store the part as Job has it.
func (r *Reading) Knows(part Part) bool {
	return !slices.ContainsFunc(r.sources(part), (*node).hasUnknown) && !r.leavesToServer(part)
}

// Agrees reports whether the other jobspec says the same about the part, so that one Nomad stores the same for both.
func (r *Reading) Agrees(other *Reading, part Part) bool {
	return other != nil && (part.Group == "" || other.group(part.Group) != nil) &&
		slices.EqualFunc(r.sources(part), other.sources(part), same)
}

// StatesCount reports whether the jobspec itself gives the group a count. That is not known of a group that the reading lacks.
func (r *Reading) StatesCount(group string) (states, known bool) {
	if r == nil || r.group(group) == nil {
		return false, false
	}
	return !r.group(group).child("count").isDerived(), true
}

func (r *Reading) group(name string) *node { return r.root.labelled("group", name) }

// sources are the nodes that decide a part.
func (r *Reading) sources(part Part) (nodes []*node) {
	group := r.group(part.Group)
	switch {
	case part.Name == "group":
		return headsOf(r.root.all("group"))
	case part.Name == "update":
		return slices.Concat(r.root.all("type"), r.root.all("update"), group.all("update"))
	case part.Group == "":
		return r.root.all(part.Name)
	case part.Name == "scaling":
		return boundsOf(group)
	case part.Name == "count" && group.child("count").isDerived():
		return append(boundsOf(group), group.child("count"))
	case part.Name != "task":
		return group.all(part.Name)
	}
	nodes = slices.Concat(headsOf(group.all("task")), meshServices(group))
	for _, task := range group.all("task") {
		nodes = slices.Concat(nodes, task.all("driver"), task.all("meta"), task.all("volume_mount"))
	}
	return nodes
}

func boundsOf(group *node) []*node {
	return slices.Concat(headsOf(group.all("scaling")), group.child("scaling").all("min"), group.child("scaling").all("max"))
}

// headsOf gives blocks without their contents.
func headsOf(blocks []*node) (heads []*node) {
	for _, b := range blocks {
		head := &node{Name: b.Name, Label: b.Label, Kind: b.Kind, Sum: b.Sum}
		head.seal()
		heads = append(heads, head)
	}
	return heads
}

// meshServices are those for which Nomad adds a task, or may.
func meshServices(group *node) []*node {
	return slices.DeleteFunc(group.all("service"), func(service *node) bool {
		connect := service.child("connect")
		return !service.isUnknown() && !connect.isUnknown() && connect.child("sidecar_service") == nil && connect.child("gateway") == nil
	})
}

func (r *Reading) leavesToServer(part Part) bool {
	switch part.Name {
	case "count", "datacenters":
		// Each region gets its own.
		return r.root.child("multiregion") != nil
	case "priority":
		return r.root.child("priority") == nil
	case "task":
		return len(meshServices(r.group(part.Group))) > 0
	case "update":
		// Nomad 1.11 gave system jobs a default.
		return r.root.child("type").is(api.JobTypeSystem) && r.root.child("update").isDerived()
	}
	return false
}

// MayBeTouchedBy reports whether an outside edit, which has the API's names, may have changed the part.
func (p Part) MayBeTouchedBy(edit stored.Edit) bool {
	if edit.Group != p.Group {
		return false
	}
	return p.Group != "" || strings.HasPrefix(strings.ToLower(edit.Field), strings.ReplaceAll(p.Name, "_", ""))
}
