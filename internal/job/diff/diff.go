package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A verb says how a field differs.
type verb string

const (
	added     verb = "added"
	removed   verb = "removed"
	changed   verb = "changed"
	reordered verb = "reordered"
	// uncertain is for a value that is unknown on either side.
	uncertain verb = "may have changed"
)

// A fieldChange is one difference between two jobs. Either node may be nil.
type fieldChange struct {
	path          stored.Path
	verb          verb
	before, after *node
	// foreign is true in or below a field that is not known.
	foreign bool
	// outside is true of drift, which the apply undoes. With alsoEdited it does not go back, but on to a new value.
	outside, alsoEdited bool
}

func (c fieldChange) undoesDrift() bool { return c.outside && !c.alsoEdited }

// isDerived is true of a change that only follows from another.
func (c fieldChange) isDerived() bool {
	neitherIsWritten := (c.before == nil || c.before.Derived) && (c.after == nil || c.after.Derived)
	return neitherIsWritten && c.verb != reordered && !c.outside
}

// diff lists the changes between the nodes that c holds.
func diff(c fieldChange) []fieldChange {
	before, after := c.before, c.after
	c.foreign = c.foreign || before != nil && before.Foreign || after != nil && after.Foreign
	switch {
	case same(before, after):
		return nil
	case before.isUnknown() || after.isUnknown():
		c.verb = uncertain
	case before == nil && after.Kind != keyed:
		c.verb = added
	case after == nil && before.Kind != keyed:
		c.verb = removed
	case before != nil && after != nil && (before.Kind == leaf || after.Kind == leaf):
		c.verb = changed
	default:
		if inner := diffChildren(c); len(inner) > 0 {
			return inner
		}
		c.verb = changed
	}
	return []fieldChange{c}
}

func diffChildren(parent fieldChange) (changes []fieldChange) {
	before, after := byName(parent.before), byName(parent.after)
	var names []string
	for _, child := range slices.Concat(parent.before.children(), parent.after.children()) {
		names = append(names, child.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		changes = append(changes, diffNamesakes(parent, name, before[name], after[name])...)
	}
	return changes
}

func byName(n *node) map[string][]*node {
	all := map[string][]*node{}
	for _, child := range n.children() {
		all[child.Name] = append(all[child.Name], child)
	}
	return all
}

// diffNamesakes compares the blocks of one type. One that has only moved is not an edit.
func diffNamesakes(parent fieldChange, name string, before, after []*node) (changes []fieldChange) {
	at := func(n *node, position int) stored.Path {
		last := stored.Step{Name: name, Key: n.Label}
		if n.Label == "" && !n.isUnknown() && max(len(before), len(after)) > 1 {
			last.Key = fmt.Sprint(position)
		}
		return append(slices.Clone(parent.path), last)
	}
	partners := pair(before, after)
	var order []int
	for i, n := range after {
		c := fieldChange{path: at(n, i), after: n, foreign: parent.foreign}
		if j, paired := partners[i]; paired {
			c.before, order = before[j], append(order, j)
		}
		changes = append(changes, diff(c)...)
	}
	kept := map[int]bool{}
	for _, j := range order {
		kept[j] = true
	}
	for j, n := range before {
		if !kept[j] {
			changes = append(changes, diff(fieldChange{path: at(n, j), before: n, foreign: parent.foreign})...)
		}
	}
	if slices.ContainsFunc(slices.Concat(before, after), (*node).isUnknown) {
		// What is missing on one side may be among the unknown blocks.
		for i, c := range changes {
			if len(c.path) == len(parent.path)+1 {
				changes[i].verb = uncertain
			}
		}
	}
	if !slices.IsSorted(order) {
		changes = append(changes, fieldChange{
			path: append(slices.Clone(parent.path), stored.Step{Name: name}), verb: reordered, foreign: parent.foreign,
		})
	}
	return changes
}

// maxComparisons bounds the search for the most similar blocks.
const maxComparisons = 10_000

// pair maps positions in after to those in before: by label, then by content, then by likeness.
func pair(before, after []*node) map[int]int {
	partners, taken := map[int]int{}, map[int]bool{}
	waiting := map[string][]int{}
	identity := func(n *node) string {
		if n.Label != "" {
			return "label " + n.Label
		}
		return n.digest
	}
	for j, n := range before {
		waiting[identity(n)] = append(waiting[identity(n)], j)
	}
	var left, right []int
	for i, n := range after {
		if queue := waiting[identity(n)]; identity(n) != "" && len(queue) > 0 {
			partners[i], taken[queue[0]], waiting[identity(n)] = queue[0], true, queue[1:]
		} else if n.Label == "" {
			right = append(right, i)
		}
	}
	for j, n := range before {
		if !taken[j] && n.Label == "" {
			left = append(left, j)
		}
	}

	type candidate struct{ i, j, likeness int }
	var candidates []candidate
	if len(left)*len(right) <= maxComparisons {
		for _, i := range right {
			for _, j := range left {
				candidates = append(candidates, candidate{i, j, likeness(before[j], after[i])})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		_, paired := partners[c.i]
		// A block that shares nothing with another has replaced it, unless it is the only one.
		onlyOne := len(before) == 1 && len(after) == 1
		oneFieldInPlace := c.i == c.j && len(after[c.i].written()) <= 1
		if !paired && !taken[c.j] && (c.likeness > 0 || onlyOne || oneFieldInPlace) {
			partners[c.i], taken[c.j] = c.j, true
		}
	}
	return partners
}

func (n *node) written() []*node {
	return slices.DeleteFunc(slices.Clone(n.Children), (*node).isDerived)
}

// likeness counts the fields that both blocks spell out alike.
func likeness(a, b *node) (shared int) {
	others := map[string]bool{}
	for _, child := range b.written() {
		others[child.digest] = child.digest != ""
	}
	for _, child := range a.written() {
		if others[child.digest] {
			shared++
		}
	}
	return shared
}
