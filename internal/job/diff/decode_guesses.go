package diff

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A lineage is the job, and each block down to the one at hand.
type lineage []*node

func (l lineage) block() *node { return l[len(l)-1] }

func (l lineage) path() (path stored.Path) {
	for _, n := range l[1:] {
		path = append(path, stored.Step{Name: n.Name, Key: n.Label})
	}
	return path
}

// byJobType are the blocks whose defaults depend on the job's type.
var byJobType = []string{"restart", "reschedule", "update", "migrate"}

// isGuess is true of a default that nomad/api has worked out from something unknown, which it took for omitted.
func (l lineage) isGuess(n *node) bool {
	if !n.Derived {
		return false
	}
	job, own := l[0], l.block()
	if job.child("type").isUnknown() && (slices.Contains(byJobType, n.Name) || slices.Contains(byJobType, own.Name)) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(l.inheritedBy(n.Name), l.sourcesOf(n.Name)), (*node).isUnknown)
}

// inheritedBy are the blocks further out from which the block takes a field that it omits, and those fields.
func (l lineage) inheritedBy(name string) (found []*node) {
	own := l.block()
	if own.Name != "check_restart" && !slices.Contains(byJobType, own.Name) {
		return nil
	}
	for _, outer := range l[:len(l)-1] {
		for _, inherited := range outer.all(own.Name) {
			found = append(found, inherited, inherited.child(name))
		}
	}
	return found
}

// sourcesOf are the fields of other names that decide a default of the block.
func (l lineage) sourcesOf(name string) []*node {
	own, owner := l.block(), l[max(len(l)-2, 0)]
	switch own.Name + "." + name {
	case "group.count":
		return append(own.all("scaling"), own.child("scaling").child("min"))
	case "scaling.min":
		return owner.all("count")
	case "resources.cpu":
		return own.all("cores")
	case "artifact.destination":
		if own.child("mode").is("file") {
			return own.all("source")
		}
		return own.all("mode")
	case "service.name":
		return l[0].all("name")
	case "check.on_update":
		return owner.all("on_update")
	}
	return nil
}
