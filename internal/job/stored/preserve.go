package stored

import (
	"maps"
	"slices"
)

// Preserve says what a register takes from the live job instead of from the jobspec.
type Preserve struct {
	// Counts is for every group. Scaled is the default, which is for the groups in Kept: they follow from each deploy.
	Counts, Scaled bool
	Kept           []string
	// Except are groups that take the jobspec's count all the same.
	Except []string
	// Renamed is the group that takes over the count of one that goes. It follows from each deploy.
	Renamed Rename

	Resources bool
	// Fields match keys of config, env and meta. Edited are those that a deploy sets all the same, since its jobspec changes them.
	Fields Patterns
	Edited []Field
}

// A Rename is a group under its old and its new name. The zero value is none.
type Rename struct{ From, To string }

// Count reports whether the group keeps its live count.
func (p Preserve) Count(group string) bool { return p.MayCount(group, slices.Contains(p.Kept, group)) }

// MayCount reports whether the group keeps its live count in a deploy that does not edit it.
func (p Preserve) MayCount(group string, scalable bool) bool {
	return (p.Counts || p.Scaled && scalable) && !slices.Contains(p.Except, group)
}

// Only gives those of the counts that are preserved.
func (p Preserve) Only(counts Counts) Counts {
	kept := p.Renamed.Apply(counts)
	maps.DeleteFunc(kept, func(group string, _ int) bool { return !p.Count(group) })
	return kept
}

// Apply gives a copy of the counts, with that of the old name under the new one.
func (r Rename) Apply(counts Counts) Counts {
	renamed := maps.Clone(counts)
	if count, exists := counts[r.From]; exists && r != (Rename{}) {
		renamed[r.To] = max(count, counts[r.To])
		delete(renamed, r.From)
	}
	return renamed
}

// Between notes a rename where just one group with a preserved count goes, and just one comes.
func (p Preserve) Between(before, after Sizes) Preserve {
	onlyIn := func(one, other Sizes) (names []string) {
		for name := range one.Counts {
			if _, inBoth := other.Counts[name]; !inBoth && p.MayCount(name, slices.Contains(one.Scalable, name)) {
				names = append(names, name)
			}
		}
		return names
	}
	p.Renamed = Rename{}
	if gone, come := onlyIn(before, after), onlyIn(after, before); len(gone) == 1 && len(come) == 1 {
		p.Renamed = Rename{From: gone[0], To: come[0]}
	}
	return p
}

// Values reports whether anything but counts is preserved.
func (p Preserve) Values() bool { return p.Resources || len(p.Fields) > 0 }

// Keeps reports whether the field keeps its live value.
func (p Preserve) Keeps(f Field) bool {
	if f.Name == resourcesField {
		return p.Resources
	}
	return f.isKey() && p.Fields.Match(f.Path()) && !p.IsEdited(f)
}

// IsEdited reports whether this deploy's jobspec changes the key.
func (p Preserve) IsEdited(key Field) bool { return slices.ContainsFunc(p.Edited, key.isWithin) }

// keep puts the preserved fields of source into the document, and takes out those that source lacks.
func (p Preserve) keep(document jsonObject, source *Job) {
	if source == nil || !p.Values() {
		return
	}
	from := source.document()
	for owner, part := range partsOf(document) {
		former, sameName := formerPart(from, document, owner)
		if former == nil {
			continue
		}
		for _, f := range slices.Concat(fieldsIn(owner, part), fieldsIn(owner, former)) {
			// A key's edit shows that its task is another one. Nothing shows that of resources.
			ofAnotherTask := f.Name == resourcesField && !sameName
			ofAnotherDriver := f.Name == configField && field[string](part, "Driver") != field[string](former, "Driver")
			if p.Keeps(f) && !ofAnotherTask && !ofAnotherDriver {
				f.set(part, f.valueIn(former))
			}
		}
	}
}

// strip takes the preserved fields out of the document.
func (p Preserve) strip(document jsonObject) {
	if !p.Values() {
		return
	}
	for owner, part := range partsOf(document) {
		for _, f := range fieldsIn(owner, part) {
			if p.Keeps(f) {
				f.set(part, nil)
			}
		}
	}
}

// KeysIn gives a hash of the value of each preserved key that the job has. A nil job has none.
func (p Preserve) KeysIn(j *Job) map[Field]string {
	if j == nil || len(p.Fields) == 0 {
		return nil
	}
	return p.keysIn(j.document())
}

func (p Preserve) keysIn(document jsonObject) map[Field]string {
	hashes := map[Field]string{}
	for owner, part := range partsOf(document) {
		for _, f := range fieldsIn(owner, part) {
			if f.isKey() && p.Keeps(f) {
				hashes[f] = hash(f.valueIn(part))
			}
		}
	}
	return hashes
}

// Same reports whether two versions of a job differ in their counts and their preserved keys at most.
func (p Preserve) Same(a, b *Job) bool {
	if a == nil || b == nil {
		return a == b
	}
	keys, all := Preserve{Fields: p.Fields, Edited: p.Edited}, Fingerprint{}
	return a.Meta[RetryKey] == b.Meta[RetryKey] && all.Digest(a, keys) == all.Digest(b, keys)
}

func (p Preserve) sameKeys(a, b *Job) bool { return maps.Equal(p.KeysIn(a), p.KeysIn(b)) }
