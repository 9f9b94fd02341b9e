package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// A subject is one resource of a type.
type subject struct {
	*acctest.Project
	conformanceCase
	typeName, address string
}

// A family is one configuration with a subject of each of some types. They have the same kind of cluster, and agree in assigned.
type family struct {
	*acctest.Project
	members []subject
}

func everyType(conformanceCase) bool { return true }

// representatives are a type of each shape: named, assigned by the server, a volume, and the job.
var representatives = []string{"nomad_variable", "nomad_acl_token", "nomad_csi_volume", "nomad_job"}

// typesFor gives the types of the matrix that a scenario applies to.
func typesFor(t *testing.T, applies func(conformanceCase) bool) []string {
	t.Helper()
	names := acctest.Matrix(t, slices.Sorted(maps.Keys(conformanceCases)), representatives...)
	names = slices.DeleteFunc(names, func(name string) bool { return !applies(conformanceCases[name]) })
	if len(names) == 0 {
		t.Fatal("the scenario applies to none of the chosen types")
	}
	return names
}

// typesOfLifeCycle are all, unless TYPES asks for the representatives.
func typesOfLifeCycle(t *testing.T) []string {
	t.Helper()
	if os.Getenv("TYPES") == "" {
		return slices.Sorted(maps.Keys(conformanceCases))
	}
	return typesFor(t, everyType)
}

func families(typeNames []string) map[string][]string {
	byFamily := map[string][]string{}
	for _, name := range typeNames {
		family := cmp.Or(conformanceCases[name].family, name)
		byFamily[family] = append(byFamily[family], name)
	}
	return byFamily
}

func newFamily(t *testing.T, agent acctest.AgentSource, typeNames ...string) family {
	t.Helper()
	f := family{Project: acctest.NewProject(t, agent, "")}
	f.UseToken(devnomad.RootToken)
	var config string
	for _, name := range typeNames {
		c := conformanceCases[name]
		config += c.config(name, "this")
		f.members = append(f.members, subject{f.Project, c, name, name + ".this"})
	}
	f.Write("main.tf", config)
	nameNode(f.Project)
	return f
}

// forEachType runs the scenario on each type in a configuration of its own. A family shares a cluster, so the scenario must not replace it.
func forEachType(t *testing.T, applies func(conformanceCase) bool, scenario func(s subject)) {
	t.Helper()
	forEachOf(t, typesFor(t, applies), scenario)
}

func forEachOf(t *testing.T, types []string, scenario func(s subject)) {
	t.Helper()
	t.Parallel()
	for _, typeNames := range families(types) {
		agent := conformanceCases[typeNames[0]].agent.SharedWithin(t)
		var prepared sync.Once
		for _, name := range typeNames {
			t.Run(name, func(t *testing.T) {
				s := newFamily(t, agent, name).members[0]
				prepared.Do(s.prepareCluster)
				scenario(s)
			})
		}
	}
}

// forEachTypeAlone gives each type a new cluster. Its Raft indexes are those that a replacement will have again.
func forEachTypeAlone(t *testing.T, applies func(conformanceCase) bool, scenario func(s subject)) {
	t.Helper()
	t.Parallel()
	for _, name := range typesFor(t, applies) {
		t.Run(name, func(t *testing.T) {
			s := newFamily(t, conformanceCases[name].agent, name).members[0]
			s.prepareCluster()
			scenario(s)
		})
	}
}

// forEachFamily takes several types through each run of the CLI, most of which is its start. That does not suit
// a scenario that looks for a type's own warning, or for how it meets an outage: the first to fail spares the others.
func forEachFamily(t *testing.T, applies func(conformanceCase) bool, scenario func(f family)) {
	t.Helper()
	t.Parallel()
	for name, typeNames := range families(typesFor(t, applies)) {
		t.Run(name, func(t *testing.T) {
			f := newFamily(t, conformanceCases[typeNames[0]].agent, typeNames...)
			f.members[0].prepareCluster()
			scenario(f)
		})
	}
}

func nameNode(p *acctest.Project) {
	p.T.Helper()
	p.Write("node.tf", fmt.Sprintf("locals { node = %q }\n", p.Nomad.NodeID))
}

func (s subject) prepareCluster() {
	nameNode(s.Project)
	if s.prepare != nil {
		s.prepare(s.Project)
	}
}

func (s subject) ReplaceCluster() {
	s.Project.ReplaceCluster()
	s.prepareCluster()
}

// another is a second state with this configuration, on the same cluster.
func (s subject) another(config string) *acctest.Project {
	p := acctest.ProjectOn(s.T, s.Nomad, config)
	p.UseToken(devnomad.RootToken)
	nameNode(p)
	return p
}

// want checks what Nomad holds. No word means nothing.
func (s subject) want(words ...string) {
	s.T.Helper()
	if s.live != nil {
		acctest.Equal(s.T, s.typeName+" in Nomad", strings.Join(s.live(s.Project), " "), strings.Join(words, " "))
	}
}

func (s subject) wantDestroyed(last string) {
	s.T.Helper()
	if s.builtIn {
		s.want(last)
	} else {
		s.want()
	}
}

func (f family) ReplaceCluster() { f.members[0].ReplaceCluster() }

func (f family) want(words ...string) {
	f.T.Helper()
	for _, s := range f.members {
		s.want(words...)
	}
}

func (f family) wantDestroyed(last string) {
	f.T.Helper()
	for _, s := range f.members {
		s.wantDestroyed(last)
	}
}

// planned checks that the plan does this to every member.
func (f family) planned(action string, plan *acctest.Plan) *acctest.Plan {
	f.T.Helper()
	for _, s := range f.members {
		plan.Does(action, s.address)
	}
	return plan
}

func (f family) addresses() (all []string) {
	for _, s := range f.members {
		all = append(all, s.address)
	}
	return all
}
