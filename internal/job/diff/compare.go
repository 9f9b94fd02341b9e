package diff

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Comparison is an update, as far as it is known without asking Nomad.
type Comparison struct {
	Before, After *Reading
	// Drift is where the live job differs from Before, and Live what it has there.
	Drift []stored.Edit
	Live  LiveNote
	// Counts replace the jobspecs' own, for each group that is in both.
	LiveCounts, Counts stored.Counts
	// Renamed means that the caller names a new ID, from which the names of the job and its services may follow.
	Renamed bool
	// Preserve says which fields keep their live values. Owned are the live job's keys that were preserved until now, and Live has them.
	Preserve stored.Preserve
	Owned    []stored.Field
	// SinceNomad111 is true of a cluster that is known to be as new. It keeps allocations when an affinity or a spread changes.
	SinceNomad111 bool
	Values        Visibility
}

// Report names what changes, and the effect on each group.
func (c Comparison) Report() Report {
	if c.Before.imported && !c.After.imported {
		c.Before, c.After = c.besideImported()
	}
	c, drift := c.fromLive()
	changes := slices.Concat(c.edits(), c.countChanges(), drift)
	// What follows from another change is named only if nothing else is.
	named := slices.DeleteFunc(slices.Clone(changes), fieldChange.isDerived)
	if len(named) == 0 && !c.Renamed {
		named = changes
	}

	report := Report{UndoesDrift: slices.ContainsFunc(drift, fieldChange.undoesDrift)}
	for _, group := range c.After.root.all("group") {
		if !group.isUnknown() {
			report.group(group.Label)
		}
	}
	for _, change := range named {
		report.ShowsUndoneValues = report.ShowsUndoneValues || change.undoesDrift() && change.showsValues(c.Values)
		if name := groupOf(change); name == "" {
			report.Job = append(report.Job, change.text(c.Values))
		} else {
			group := report.group(name)
			group.Entries = append(group.Entries, change.text(c.Values))
		}
	}
	for _, group := range report.Groups {
		group.Effect = c.effectOn(group.Name, changes)
	}
	if c.After.root.child("group").isUnknown() && len(changes) > 0 {
		report.group(unnamedGroups).Effect = MayReplace
	}
	return report
}

// unnamedGroups stands for the groups whose names are not known.
const unnamedGroups = "*"

func groupOf(c fieldChange) string {
	if c.path[0].Name == "group" {
		return c.path[0].Key
	}
	return ""
}

// edits leave out the job's key and the counts, which the jobspec alone does not decide.
func (c Comparison) edits() []fieldChange {
	all := diffChildren(fieldChange{before: c.Before.root, after: c.After.root})
	inTasks := map[string]bool{}
	for _, edit := range all {
		if len(edit.path) > 2 && len(ownerOf(edit.path)) == 2 {
			inTasks[edit.path[2].Name] = true
		}
	}
	return slices.DeleteFunc(all, func(edit fieldChange) bool {
		names, owner := namesIn(edit.path), ownerOf(edit.path)
		if own := names[len(owner):]; len(own) > 0 && (own[0] == "vault" || own[0] == "secret") {
			// Only tasks have these in the API.
			return !inTasks[own[0]]
		}
		isKey := slices.Contains([]string{"id", "namespace", "region"}, names[0])
		isCount := slices.Equal(names, []string{"group", "count"})
		return isKey || isCount && c.hasCounts(groupOf(edit)) || c.keeps(edit.path)
	})
}

func (c Comparison) hasCounts(group string) bool {
	_, runs := c.LiveCounts[group]
	_, planned := c.Counts[group]
	return runs && planned
}

func (c Comparison) countChanges() (changes []fieldChange) {
	count := jobSchema().named("group").named("count")
	for _, group := range c.After.root.all("group") {
		if before, after := c.LiveCounts[group.Label], c.Counts[group.Label]; c.hasCounts(group.Label) && before != after {
			changes = append(changes, fieldChange{
				path: stored.Path{{Name: "group", Key: group.Label}, {Name: "count"}}, verb: changed,
				before: newSetting(count, cty.NumberIntVal(int64(before))), after: newSetting(count, cty.NumberIntVal(int64(after))),
			})
		}
	}
	return changes
}

// driftOf translates the API's names into the jobspec's, which has one for some that are two there.
func driftOf(edits []stored.Edit) (changes []fieldChange) {
	for _, edit := range edits {
		d, owner := fieldChange{verb: verb(edit.Verb), outside: true}, jobSchema()
		for _, s := range (stored.Path{{Name: "group", Key: edit.Group}, {Name: "task", Key: edit.Task}}) {
			if s.Key != "" {
				d.path, owner = append(d.path, s), owner.named(s.Name)
			}
		}
		if f := owner.inAPI(edit.Field); f != nil && f.form != serverField && f.form != opaque {
			d.path = append(d.path, stored.Step{Name: f.nodeName()})
		} else if edit.Field != "" {
			d.path, d.foreign = append(d.path, stored.Step{Name: edit.Field}), true
		}
		if edit.Key != "" {
			d.path = append(d.path, stored.Step{Name: edit.Key})
		}
		if at := slices.IndexFunc(changes, func(other fieldChange) bool { return slices.Equal(other.path, d.path) }); at >= 0 {
			changes[at].verb = changed
		} else {
			changes = append(changes, d)
		}
	}
	return changes
}

func (c Comparison) effectOn(name string, all []fieldChange) (effect Effect) {
	before, after := c.Before.group(name), c.After.group(name)
	var changes, drift []fieldChange
	for _, change := range all {
		if group := groupOf(change); group == "" || group == name {
			changes = append(changes, change)
			if change.outside {
				drift = append(drift, change)
			}
		}
	}
	whole := slices.DeleteFunc(slices.Clone(changes), func(c fieldChange) bool { return len(c.path) > 1 || groupOf(c) == "" })
	switch {
	case len(changes) == 0:
		return NoEffect
	case len(whole) > 1 || len(whole) == 1 && whole[0].verb != added && whole[0].verb != removed:
		return MayReplace
	case after == nil:
		return Stops
	case len(whole) == 1:
		return Starts
	}

	pair := groupPair{before, after, c.SinceNomad111}
	// An edit may be what someone has already made by hand.
	weigh := func(changes []fieldChange, effectOf func(fieldChange) Effect) {
		for _, one := range changes {
			found := effectOf(one)
			meets := func(other fieldChange) bool { return other.outside != one.outside && overlap(one.path, other.path) }
			if len(drift) > 0 && slices.ContainsFunc(changes, meets) {
				found = min(found, MayReplace)
			}
			effect = max(effect, found)
		}
	}
	weigh(changes, pair.effectOf)
	weigh(c.metaChanges(before, after, drift), func(c fieldChange) Effect {
		if c.verb == uncertain {
			return MayReplace
		}
		return Replaces
	})
	return effect
}

// overlap is true if one path may lie within the other.
func overlap(a, b stored.Path) bool {
	for i := range min(len(a), len(b)) {
		if a[i].Name != b[i].Name || a[i].Key != b[i].Key && a[i].Key != "" && b[i].Key != "" {
			return false
		}
	}
	return true
}
