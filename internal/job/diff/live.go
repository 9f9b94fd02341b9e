package diff

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// Drift says which fields of the live job are not as applied, but not what they are. So a refresh notes those fields, and the
// preserved keys, and the comparison starts from the note.

// A LiveNote has a liveField for the path of each edit. Its JSON is part of the state's format.
type LiveNote json.RawMessage

// A liveField has digests in place of the values that a plan may not show.
type liveField struct {
	Sum   string  `json:"s"`
	Nodes []*node `json:"n,omitempty"`
}

// NoteLive is nil without edits, and for a job that cannot be made out. Of a secret job it keeps no names but those of groups and tasks.
func NoteLive(live *stored.Job, edits []stored.Edit, values Visibility, secret bool) LiveNote {
	if len(edits) == 0 {
		return nil
	}
	reading, err := Read(spec.Input{Text: live.AsJobspec(), JSON: true}, spec.Basis{})
	if err != nil {
		return nil
	}
	return reading.note(edits, values, secret, live.Fingerprint().SinceNomad111())
}

func (r *Reading) note(edits []stored.Edit, values Visibility, secret, sinceNomad111 bool) LiveNote {
	root, note := asStored(r.root, sinceNomad111), map[string]liveField{}
	for _, group := range root.all("group") {
		// Where Nomad stores no update block in a group, the reading has made one up.
		group.drop("update", func(*node) bool { return r.group(group.Label).child("update").isDerived() && r.imported })
	}
	root = withoutAdditions(root)
	for _, d := range driftOf(edits) {
		if isPart(d.path) {
			siblings := slices.Clone(d.path)
			siblings[len(siblings)-1].Key = ""
			note[siblings.String()] = liveField{Nodes: headsOf(root.at(siblings))}
		}
		if d.foreign || d.verb == reordered {
			continue
		}
		field := liveField{Sum: sumOfAll(root.at(d.path))}
		kept := values
		if isPart(d.path) {
			// A plan only names a group or a task that was added.
			kept.Level = min(kept.Level, PublicValues)
		}
		for _, n := range root.at(d.path) {
			if !secret {
				field.Nodes = append(field.Nodes, kept.toKeep(d.path, n))
			}
		}
		note[d.path.String()] = field
	}
	encoded, _ := json.Marshal(note) // Nodes always encode.
	return encoded
}

// asStored gives a copy that has what Nomad fills in, and lacks what it drops.
func asStored(root *node, sinceNomad111 bool) *node {
	root = root.copied(func(n *node) { n.Derived = false })
	dropUnstored(root, sinceNomad111)
	fillInAsStored(root)
	root.putDefault(newSetting(jobSchema().named("priority"), cty.NumberIntVal(api.JobDefaultPriority)))
	for _, group := range root.all("group") {
		group.drop("consul", isDefaultConsul)
		group.drop("reschedule", func(*node) bool { return isSystem(root) })
		dropImplied(group)
	}
	root.seal()
	return root
}

// withoutAdditions gives a copy without all that Nomad may have added, even if the jobspec spells it out.
func withoutAdditions(root *node) *node {
	root = root.copied(func(*node) {})
	for _, group := range root.all("group") {
		dropAdditions(group, nil)
		dropImplied(group)
	}
	root.seal()
	return root
}

func sumOfAll(nodes []*node) string {
	digests := make([]string, len(nodes))
	for i, n := range nodes {
		digests[i] = n.digest
	}
	return sumOf(fmt.Sprint(digests))
}

// isPart is true of the path of a group or a task, and of all of them.
func isPart(path stored.Path) bool { return len(ownerOf(path)) == len(path) }

// A rebase turns a comparison with the applied job into one with the live job.
type rebase struct {
	before, after *node
	live          map[string]liveField
	// spelt is the new job as stored, and plain is that without additions, as the note has the live one.
	spelt, plain *node
}

// fromLive gives a comparison without the edits that Nomad has already, and the drift that no edit touches.
func (c Comparison) fromLive() (_ Comparison, remaining []fieldChange) {
	drift := slices.DeleteFunc(append(driftOf(c.Drift), c.ownedKeys()...), func(d fieldChange) bool { return c.keeps(d.path) })
	if len(drift) == 0 {
		return c, nil
	}
	edits := diffChildren(fieldChange{before: c.Before.root, after: c.After.root})

	r := rebase{before: c.Before.root.copied(func(*node) {}), after: c.After.root.copied(func(*node) {})}
	r.spelt = asStored(c.After.root, c.SinceNomad111)
	r.plain = withoutAdditions(r.spelt)
	_ = json.Unmarshal(c.Live, &r.live) // Without a note, each touched field may have changed.
	if !slices.ContainsFunc(drift, func(d fieldChange) bool { return len(touching(edits, d)) > 0 }) {
		for _, d := range drift {
			remaining = append(remaining, r.inDetail(d)...)
		}
		return c, remaining
	}
	for _, d := range drift {
		remaining = append(remaining, r.settle(d, touching(edits, d))...)
	}
	r.takeLiveOrder(stored.Path{{Name: "group"}})
	for _, group := range r.before.all("group") {
		r.takeLiveOrder(stored.Path{{Name: "group", Key: group.Label}, {Name: "task"}})
	}
	r.before.seal()
	r.after.seal()
	c.Before, c.After = &Reading{root: r.before}, &Reading{root: r.after}
	return c, remaining
}

// touching are the edits of a drifted field, within it or around it. The order of groups or tasks is a field of its own.
func touching(edits []fieldChange, d fieldChange) []fieldChange {
	isOrder := func(c fieldChange) bool { return c.verb == reordered && isPart(c.path) }
	return slices.DeleteFunc(slices.Clone(edits), func(edit fieldChange) bool {
		return isOrder(edit) != isOrder(d) || isOrder(d) && len(edit.path) != len(d.path) || !overlap(edit.path, d.path)
	})
}

// settle puts one drifted field into the two jobs, and gives what is left to say of it.
func (r *rebase) settle(d fieldChange, edits []fieldChange) []fieldChange {
	live, noted := r.live[d.path.String()]
	wanted, canTell := r.wantedAt(d.path)
	isAsWanted := canTell && live.Sum == sumOfAll(wanted)
	switch {
	case slices.ContainsFunc(edits, func(edit fieldChange) bool { return len(edit.path) < len(d.path) }):
		// The edit around it says all.
		return nil
	case d.verb == reordered && noted, len(edits) == 0 && isAsWanted:
		return nil
	case len(edits) == 0, d.verb == reordered:
		return r.inDetail(d)
	case isAsWanted:
		r.set(d.path, wanted, wanted)
		return nil
	case canTell && live.hasNodes():
		r.set(d.path, live.Nodes, wanted)
		return nil
	}
	r.set(d.path, wanted, wanted)
	d.verb, d.alsoEdited = uncertain, true
	if canTell && len(wanted) == 0 {
		d.verb = removed
	} else if canTell && !isPart(d.path) {
		d.verb = changed
	}
	return []fieldChange{d}
}

// wantedAt is the new job's field, and whether that can be compared with the note.
func (r *rebase) wantedAt(path stored.Path) (wanted []*node, canTell bool) {
	_, noted := r.live[path.String()]
	wanted = r.plain.at(path)
	// What the jobspec spells out, and Nomad could have added too, cannot be compared.
	return wanted, noted && !slices.ContainsFunc(wanted, (*node).hasUnknown) && sumOfAll(wanted) == sumOfAll(r.spelt.at(path))
}

// hasNodes is false of a secret job's field, unless the live job lacks it.
func (f liveField) hasNodes() bool { return len(f.Nodes) > 0 || f.Sum == sumOfAll(nil) }

// inDetail takes a drifted field that no edit touches, and names each value within it, from the live one to the jobspec's.
func (r *rebase) inDetail(d fieldChange) []fieldChange {
	live := r.live[d.path.String()]
	wanted, canTell := r.wantedAt(d.path)
	if canTell && d.alsoEdited && live.Sum == sumOfAll(wanted) {
		return nil
	}
	if !canTell || !live.hasNodes() || isPart(d.path) || d.verb == reordered {
		return []fieldChange{d}
	}

	for _, n := range live.Nodes {
		n.seal()
	}
	last := len(d.path) - 1
	details := diffNamesakes(fieldChange{path: d.path[:last]}, d.path[last].Name, live.Nodes, wanted)
	if len(details) == 0 {
		return []fieldChange{d}
	}
	for i, detail := range details {
		details[i].outside, details[i].alsoEdited = true, d.alsoEdited
		// The verb of drift says what was done outside, which is the reverse of what the apply does.
		if reverse, reverses := map[verb]verb{added: removed, removed: added}[detail.verb]; reverses && d.undoesDrift() {
			details[i].verb = reverse
		}
	}
	return details
}

// set names an inherited block where it takes effect, since the live job no longer shows where it was written.
func (r *rebase) set(path stored.Path, before, after []*node) {
	r.before.replace(path, before)
	r.after.replace(path, after)
	name := path[len(path)-1].Name
	if len(path) != len(ownerOf(path))+1 || !slices.Contains(unstored["job"], name) {
		return
	}
	for _, root := range []*node{r.before, r.after} {
		root.take(name)
		for _, group := range root.all("group") {
			group.drop(name, func(*node) bool { return slices.Contains(unstored["group"], name) })
		}
		for _, inherited := range root.below(name, blockNode) {
			*inherited = *inherited.copied(func(n *node) { n.Derived = false })
		}
	}
}

// takeLiveOrder leaves the groups or tasks of the two jobs in another order only if the live job and the new one have them so.
func (r *rebase) takeLiveOrder(siblings stored.Path) {
	live, noted := r.live[siblings.String()]
	if !noted {
		return
	}
	placeIn := func(all []*node) func(a, b *node) int {
		place := func(n *node) int {
			return slices.IndexFunc(all, func(other *node) bool { return other.Label == n.Label })
		}
		return func(a, b *node) int { return place(a) - place(b) }
	}
	wanted, parts := r.after.at(siblings), r.before.at(siblings)
	kept := slices.DeleteFunc(slices.Clone(live.Nodes), func(n *node) bool {
		return !slices.ContainsFunc(wanted, func(other *node) bool { return other.Label == n.Label })
	})
	order := placeIn(wanted)
	if !slices.IsSortedFunc(kept, order) {
		order = placeIn(live.Nodes)
	}
	slices.SortStableFunc(parts, order)
	r.before.replace(siblings, parts)
}

// isAt is true of a block whose label is unknown too.
func (n *node) isAt(s stored.Step) bool {
	return n.Name == s.Name && (s.Key == "" || n.Label == s.Key || n.isUnknown() && n.Label == "")
}

func (n *node) at(path stored.Path) []*node {
	for _, step := range path[:len(path)-1] {
		n = n.labelled(step.Name, step.Key)
	}
	return slices.DeleteFunc(slices.Clone(n.children()), func(child *node) bool { return !child.isAt(path[len(path)-1]) })
}

// replace keeps the place of a group or a task among the others, and leaves no map empty.
func (n *node) replace(path stored.Path, nodes []*node) {
	step := path[0]
	if len(path) == 1 {
		isReplaced := func(child *node) bool { return child.isAt(step) }
		place := slices.IndexFunc(n.Children, isReplaced)
		n.Children = slices.DeleteFunc(n.Children, isReplaced)
		if place < 0 {
			place = len(n.Children)
		}
		n.Children = slices.Insert(n.Children, place, nodes...)
		return
	}
	inner := n.labelled(step.Name, step.Key)
	if inner == nil && step.Key == "" {
		inner = &node{Name: step.Name, Kind: keyed}
		n.Children = append(n.Children, inner)
	}
	if inner != nil {
		inner.replace(path[1:], nodes)
		n.drop(step.Name, func(child *node) bool { return child.Kind == keyed && len(child.Children) == 0 })
	}
}
