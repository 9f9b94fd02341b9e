package diff

import (
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// An Effect is what a register does to the allocations of a group. Of two, the higher holds.
type Effect int

// The effects.
const (
	NoEffect Effect = iota
	InPlace
	// RerunsCompleted is InPlace for a batch job. Nomad runs again, under a new version, each allocation that has completed.
	RerunsCompleted
	MayReplace
	Replaces
	Starts
	Stops
)

func (e Effect) String() string {
	return [...]string{
		"", "updates in place", "keeps running allocations, and runs completed ones again", "may replace allocations",
		"replaces allocations", "starts allocations", "stops allocations",
	}[e]
}

// effects holds the fields that Nomad's scheduler compares, by their path from the job. The longest match counts.
// Any other field is updated in place.
var effects = map[string]Effect{
	"type": Replaces,

	"group.ephemeral_disk":                Replaces,
	"group.network":                       Replaces,
	"group.network.cidr":                  InPlace,
	"group.network.device":                InPlace,
	"group.network.ip":                    InPlace,
	"group.network.port.ignore_collision": InPlace,
	"group.volume":                        Replaces,
	"group.restart.render_templates":      Replaces,
	"group.consul.namespace":              Replaces,
	"group.consul.cluster":                Replaces,
	"group.consul.partition":              Replaces,

	"group.service.connect.native":               Replaces,
	"group.service.connect.gateway":              Replaces,
	"group.service.connect.sidecar_task":         Replaces,
	"group.service.connect.sidecar_service.port": Replaces,
	// These two make Nomad add a port or a constraint.
	"group.service.check.expose":                                    MayReplace,
	"group.service.connect.sidecar_service.proxy.transparent_proxy": MayReplace,

	"group.task.artifact":                 Replaces,
	"group.task.config":                   Replaces,
	"group.task.consul.namespace":         Replaces,
	"group.task.consul.cluster":           Replaces,
	"group.task.consul.partition":         Replaces,
	"group.task.csi_plugin":               Replaces,
	"group.task.driver":                   Replaces,
	"group.task.env":                      Replaces,
	"group.task.identity":                 Replaces,
	"group.task.logs.disabled":            Replaces,
	"group.task.resources":                Replaces,
	"group.task.resources.disk":           InPlace,
	"group.task.resources.iops":           InPlace,
	"group.task.restart.render_templates": Replaces,
	"group.task.secret":                   Replaces,
	"group.task.template":                 Replaces,
	"group.task.user":                     Replaces,
	"group.task.vault":                    Replaces,
	// Nomad 1.10 stopped comparing these.
	"group.task.vault.policies": MayReplace,
	"group.task.volume_mount":   Replaces,
}

func namesIn(path stored.Path) []string {
	names := make([]string, len(path))
	for i, s := range path {
		names[i] = s.Name
	}
	return names
}

// effectOfPath says "may" of a block as a whole if only some of its fields count.
func effectOfPath(names []string) Effect {
	for end := len(names); end > 0; end-- {
		if effect, found := effects[strings.Join(names[:end], ".")]; found {
			return effect
		}
	}
	within := strings.Join(names, ".") + "."
	for path, effect := range effects {
		if strings.HasPrefix(path, within) && effect > InPlace {
			return MayReplace
		}
	}
	return InPlace
}

// A groupPair is one group in two jobs.
type groupPair struct {
	before, after *node
	// preferencesInPlace is false of a Nomad that may replace allocations for a new affinity or spread.
	preferencesInPlace bool
}

// effectOf leaves out meta, which counts only as merged.
func (g groupPair) effectOf(c fieldChange) Effect {
	effect := g.effectIfReal(c)
	if c.verb == uncertain {
		return min(effect, MayReplace)
	}
	return effect
}

func (g groupPair) effectIfReal(c fieldChange) Effect {
	names := namesIn(c.path)
	// These blocks mean the same in the job, a group and a task.
	own := names[len(ownerOf(c.path)):]
	switch {
	case c.foreign:
		return MayReplace
	case len(own) == 0 && c.verb == reordered:
		return InPlace
	case len(own) == 0:
		return Replaces
	case own[0] == "constraint" && (c.verb == reordered || c.verb == removed && len(own) == 1 && !c.outside):
		return InPlace
	case own[0] == "constraint", (own[0] == "affinity" || own[0] == "spread") && !g.preferencesInPlace:
		return MayReplace
	case names[0] == "datacenters":
		return effectOfDatacenters(c)
	case names[0] == "node_pool":
		return effectOfNodePool(c)
	case names[0] == "multiregion":
		return MayReplace
	case own[0] == "service":
		return g.effectOfService(c, own[1:])
	}
	return effectOfPath(names)
}

// ownerOf is the part of a path that leads to a group or a task.
func ownerOf(path stored.Path) stored.Path {
	switch {
	case path[0].Name != "group":
		return nil
	case len(path) > 1 && path[1].Name == "task":
		return path[:2]
	}
	return path[:1]
}

// effectOfDatacenters is in place only if every node that fitted still does.
func effectOfDatacenters(c fieldChange) Effect {
	listOf := func(n *node) []cty.Value {
		if n == nil || n.Kind != leaf || n.value == cty.NilVal {
			return nil
		}
		return n.value.AsValueSlice()
	}
	before, after := listOf(c.before), listOf(c.after)
	dropped := func(name cty.Value) bool { return !slices.ContainsFunc(after, name.RawEquals) }
	if !dropped(cty.StringVal("*")) || len(before) > 0 && !slices.ContainsFunc(before, dropped) {
		return InPlace
	}
	return MayReplace
}

func effectOfNodePool(c fieldChange) Effect {
	switch {
	case c.after.is(api.NodePoolAll):
		return InPlace
	case c.before == nil || c.after == nil || c.before.is(api.NodePoolAll):
		// Without a name, the namespace chooses the pool.
		return MayReplace
	}
	return Replaces
}

// effectOfService takes the path within the service.
func (g groupPair) effectOfService(c fieldChange, within []string) Effect {
	inMesh := func(service *node) bool { return service.isUnknown() || service.child("connect") != nil }
	inGroup := len(ownerOf(c.path)) == 1
	meshed := inGroup && slices.ContainsFunc(slices.Concat(g.before.all("service"), g.after.all("service")), inMesh)
	whole := c.verb == added || c.verb == removed
	switch {
	case c.verb == reordered:
		return InPlace
	case !usesConsul(g.before) && usesConsul(g.after):
		// Nomad adds a constraint on Consul's version.
		return MayReplace
	case !inGroup:
		return InPlace
	case c.outside:
		return MayReplace
	case !meshed:
		return InPlace
	case whole && len(within) == 0 && (addsTask(c.before.child("connect")) || addsTask(c.after.child("connect"))),
		whole && slices.Equal(within, []string{"connect"}) && (addsTask(c.before) || addsTask(c.after)),
		whole && slices.Equal(within, []string{"connect", "sidecar_service"}):
		return Replaces
	case len(within) == 1 && slices.Contains([]string{"name", "port", "cluster"}, within[0]):
		// They count only in a service of the mesh.
		return MayReplace
	}
	return effectOfPath(namesIn(c.path))
}

func addsTask(connect *node) bool {
	return connect.child("sidecar_service") != nil || connect.child("gateway") != nil
}

func usesConsul(group *node) bool {
	services := group.all("service")
	for _, task := range group.all("task") {
		services = append(services, task.all("service")...)
	}
	return slices.ContainsFunc(services, func(service *node) bool { return !service.child("provider").is("nomad") })
}
