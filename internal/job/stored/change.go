package stored

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// A Change is a parsed job on its way to Nomad.
type Change struct {
	Key      Key
	Job      *Job
	Spec     *spec.Spec
	Preserve Preserve
	// Carried are the counts of the jobs that this one replaces. Replaced is the one that gives the preserved values.
	Carried  Counts
	Replaced *Job

	PolicyOverride          bool
	ConsulToken, VaultToken string
	// Force makes a new version even of an identical job.
	Force bool
	// UsedAttempt is one that Force has to go beyond, since allocations may have it although the job was reverted.
	UsedAttempt int

	// overwritten is a version whose preserved keys an earlier attempt has overwritten, and this one puts back.
	overwritten *Job
}

// Scrubber hides the job's values, and its tokens in any case.
func (c Change) Scrubber() spec.Scrubber {
	values, names := c.Job.Values()
	if c.Spec.ShowValues {
		values = nil
	}
	return c.Spec.Scrubber().With(append(values, c.ConsulToken, c.VaultToken), append(names, c.Key.Namespace))
}

// OutputScrubber is for what the job's tasks print. It hides the values that they are given, and the tokens in any case.
func (c Change) OutputScrubber() spec.Scrubber {
	scrubber := c.Spec.Scrubber().WithSecrets([]string{c.ConsulToken, c.VaultToken})
	if c.Spec.ShowValues {
		return scrubber
	}
	return scrubber.With(c.Job.GivenValues())
}

// scrubbed spares the walk over the job where there is no message.
func (c Change) scrubbed(message string) string {
	if message == "" {
		return ""
	}
	return c.Scrubber().Scrub(message)
}

// Counts are those that a register over live would store.
func (c Change) Counts(live *Job) Counts {
	return c.Job.CountsOver(c.running(live), c.Preserve)
}

// running prefers the replaced job's counts to those that a stopped job under the new name has kept.
func (c Change) running(live *Job) Counts {
	counts := live.Counts()
	if live != nil && live.Stop {
		for name := range c.Carried {
			delete(counts, name)
		}
	}
	return counts.AtLeast(c.Carried)
}

// Digest is the same for two changes that differ in their counts at most.
func (c Change) Digest(live *Job) string {
	document := c.withValuesOf(live)
	for _, group := range children(document, "TaskGroups") {
		setField(group, "Count", nil)
	}
	eachBlock("Job", document, dropUnset)
	return hash(document)
}

// dropUnset removes what is only another way to omit a field.
func dropUnset(_ string, block jsonObject) {
	maps.DeleteFunc(block, func(key string, child any) bool {
		entries, isMap := child.(jsonObject)
		return child == nil || isMap && len(entries) == 0 && isFreeMap(key)
	})
}

// withValuesOf copies resources by hand too, because Nomad's PreserveResources makes a version at each register,
// and older servers ignore it. The source may be nil.
func (c Change) withValuesOf(source *Job) jsonObject {
	document := c.Job.document()
	c.Preserve.keep(document, source)
	return document
}

// valueSource prefers the replaced job to a stopped one under the new name.
func (c Change) valueSource(live *Job) *Job {
	if live.Runs() {
		return live
	}
	return cmp.Or(c.Replaced, live)
}

// Over gives the change with the preserved keys of live in its job, so that its scrubbers hide their values too.
func (c Change) Over(live *Job) Change {
	var kept Job
	if len(c.Preserve.Fields) > 0 && json.Unmarshal(encode(c.withValuesOf(c.valueSource(live))), &kept) == nil {
		c.Job = &kept
	}
	return c
}

// Overruled are the preserved keys in which a register over live would not store what the jobspec says.
func (c Change) Overruled(live *Job) []Field {
	if len(c.Preserve.Fields) == 0 {
		return nil
	}
	return differingKeys(c.Preserve.KeysIn(c.Job), c.Preserve.keysIn(c.withValuesOf(c.valueSource(live))))
}

// Alters are the keys, among those that the patterns match, to which a register over live would give another value.
func (c Change) Alters(live *Job, patterns Patterns) []Field {
	if len(patterns) == 0 {
		return nil
	}
	among := Preserve{Fields: patterns}
	return differingKeys(among.KeysIn(live), among.keysIn(c.withValuesOf(live)))
}

func differingKeys(a, b map[Field]string) []Field {
	both := map[Field]string{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return slices.DeleteFunc(SortedFields(both), func(f Field) bool { return a[f] == b[f] })
}

// body is the job as Nomad gets it.
func (c Change) body(live *Job, counts Counts) jsonObject {
	document := c.withValuesOf(cmp.Or(c.overwritten, c.valueSource(live)))
	setField(document, "Namespace", c.Key.Namespace)
	if c.Key.Region != "" {
		setField(document, "Region", c.Key.Region)
	}
	for _, group := range children(document, "TaskGroups") {
		// The counts are one region's, and the job goes to all.
		if !c.Job.IsMultiregion() {
			setField(group, "Count", counts[field[string](group, "Name")])
		}
	}
	for name, token := range map[string]string{"ConsulToken": c.ConsulToken, "VaultToken": c.VaultToken} {
		if token != "" {
			setField(document, name, token)
		}
	}
	if attempt := c.attempt(live); attempt != "" {
		meta := field[jsonObject](document, "Meta")
		if meta == nil {
			meta = jsonObject{}
		}
		meta[RetryKey] = attempt
		setField(document, "Meta", meta)
	}
	return document
}

// attempt stays on the job once it is there, since removing it would restart every task.
func (c Change) attempt(live *Job) string {
	switch {
	case live == nil:
		return ""
	case c.Force:
		return strconv.Itoa(max(live.Attempt(), c.UsedAttempt, 1) + 1)
	}
	return live.Meta[RetryKey]
}

// Attempt is 0 for a job that has never been forced to a new version.
func (j *Job) Attempt() int {
	attempt, _ := strconv.Atoi(j.Meta[RetryKey])
	return attempt
}

// refusal takes the job's values out of Nomad's complaint about it.
func (c Change) refusal(err error) error {
	if rejected, ok := errors.AsType[*cluster.RejectedError](err); ok && !errors.Is(err, cluster.ErrUnknownRegion) {
		refusal := Invalid(c.Scrubber().Scrub(rejected.Message))
		if _, only := rejected.Absent(); only {
			return AbsentError{refusal}
		}
		return refusal
	}
	return err
}
