package stored

import (
	"errors"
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
	// Carried are the counts of a job that this one replaces.
	Carried Counts

	PolicyOverride          bool
	ConsulToken, VaultToken string
	// Force makes a new version even of an identical job.
	Force bool
	// UsedAttempt is one that Force has to go beyond, since allocations may have it although the job was reverted.
	UsedAttempt int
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
	document := c.withResources(live)
	for _, group := range children(document, "TaskGroups") {
		setField(group, "Count", nil)
	}
	dropUnset(document)
	return hash(document)
}

// dropUnset removes what is only another way to omit a field.
func dropUnset(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			dropUnset(element)
		}
	case jsonObject:
		for key, child := range value {
			switch entries, isMap := child.(jsonObject); {
			case child == nil, isMap && len(entries) == 0 && isFreeMap(key):
				delete(value, key)
			case !isFreeMap(key):
				dropUnset(child)
			}
		}
	}
}

// withResources copies by hand, because Nomad's PreserveResources makes a version
// at each register, and older servers ignore it.
func (c Change) withResources(live *Job) jsonObject {
	document := c.Job.document()
	if live == nil || !c.Preserve.Resources {
		return document
	}
	liveDocument := live.document()
	for _, group := range children(document, "TaskGroups") {
		liveGroup := childNamed(liveDocument, "TaskGroups", field[string](group, "Name"))
		for _, task := range children(group, "Tasks") {
			if liveTask := childNamed(liveGroup, "Tasks", field[string](task, "Name")); liveTask != nil {
				setField(task, "Resources", liveTask["Resources"])
			}
		}
	}
	return document
}

// body is the job as Nomad gets it.
func (c Change) body(live *Job, counts Counts) jsonObject {
	document := c.withResources(live)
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
		return Invalid(c.Scrubber().Scrub(rejected.Message))
	}
	return err
}
