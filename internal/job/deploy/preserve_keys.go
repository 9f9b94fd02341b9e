package deploy

import (
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// editedKeys are the preserved keys that this deploy sets, as told by the two jobspecs. Plan and apply compare the same two.
// It reports false if there is no earlier jobspec to compare with. All keys then keep their values.
func (in Inputs) editedKeys(readings Readings) (edited []stored.Field, canTell bool) {
	if len(in.Preserve.Fields) == 0 || in.Prior == nil || in.Prior.Record.Imported {
		return nil, false
	}
	// After "terraform import", the state's jobspec may be one that CI has deployed, until this resource first applies its own.
	if mayBeImported := in.Prior.Record.Parsed == "" && len(in.Prior.Preserve.Fields) == 0; mayBeImported {
		return nil, false
	}
	edited = in.Prior.Record.RevertedKeys()
	if !readings.areComplete() {
		return edited, in.Edited.SameSource()
	}
	return append(edited, diff.EditedKeys(readings.Before, readings.After)...), true
}

// editedKeysOver is editedKeys for an apply. A create compares with the jobspec of the resource that it replaces.
func (in Inputs) editedKeysOver(live Live) (edited []stored.Field, canTell bool) {
	if len(in.Preserve.Fields) == 0 || in.findsAnother(live) {
		return nil, false
	}
	for _, predecessor := range live.Predecessors {
		if predecessor.removal != nil {
			in = in.over(&predecessor.removal.Prior)
		}
	}
	return in.editedKeys(in.readBoth())
}

// replaced is the job whose preserved values are carried to another ID, or past a stop and a purge. Most often it is nil.
func (in Inputs) replaced(live Live) *stored.Job {
	replaced := live.Target.Stopped
	for _, predecessor := range in.countSources(live) {
		if !predecessor.Job.IsStandIn() {
			replaced = predecessor.Job
		}
	}
	return replaced
}

// stopsPreservingValues reports whether some live value may go back to the jobspec's, although that is as it was.
func (in Inputs) stopsPreservingValues() bool {
	return in.Prior.Preserve.Resources && !in.Preserve.Resources || len(in.droppedPatterns()) > 0
}

func (in Inputs) droppedPatterns() []string {
	return slices.DeleteFunc(slices.Clone(in.Prior.Preserve.Fields), func(pattern string) bool {
		return in.Unknown.PreserveFields || slices.Contains(in.Preserve.Fields, pattern)
	})
}

// overwrittenKeys are for the record of a deploy whose rollout is awaited. A retry has those of the first attempt too.
func (a *application) overwrittenKeys(registered *stored.Job) (keys []record.KeyHash) {
	if !a.waits(a.live) {
		return nil
	}
	all := stored.Preserve{Fields: a.Preserve.Fields}
	before, now := all.KeysIn(a.live.Target.Job), all.KeysIn(registered)
	hashes := map[stored.Field]string{}
	if a.Prior != nil && a.Prior.Record.Run.Unfinished() {
		for _, key := range a.Prior.Record.Overwritten {
			hashes[key.Field] = key.Hash
		}
	}
	for _, key := range a.live.Change.Preserve.Edited {
		if a.live.Target.Job != nil && before[key] != now[key] {
			hashes[key] = before[key]
		}
	}
	for _, key := range stored.SortedFields(hashes) {
		if hashes[key] != now[key] {
			keys = append(keys, record.KeyHash{Field: key, Hash: hashes[key]})
		}
	}
	return keys
}

// strayPatternNotices name each path that matches no key of the jobspec, and none that the live job was seen to have.
func (in Inputs) strayPatternNotices(after *diff.Reading) (notices []*notice.Notice) {
	if after == nil || len(in.Preserve.Fields) == 0 {
		return nil
	}
	keys, complete := after.Keys()
	if !complete {
		return nil
	}
	if in.Prior != nil {
		keys = append(keys, in.Prior.Record.Owned...)
		for _, edit := range in.Prior.Record.Edits {
			keys = append(keys, edit.At())
		}
	}
	for _, pattern := range in.Preserve.Fields {
		if !slices.ContainsFunc(keys, stored.Preserve{Fields: stored.Patterns{pattern}}.Keeps) {
			notices = append(notices, notice.New("preserve_fields names no field of the job",
				"The job has no key of config, env or meta at %q, so that path preserves nothing until someone adds one. "+
					"Correct the path, or remove it. A path ends at the key, and its value is preserved whole.", pattern))
		}
	}
	return notices
}

// overruledNotice is for a deploy that had no earlier jobspec to tell an edit by. It is nil if that made no difference.
func overruledNotice(change stored.Change, live *stored.Job) *notice.Notice {
	keys := change.Overruled(live)
	if len(keys) == 0 {
		return nil
	}
	return notice.New("The jobspec's value was not deployed", "Because of preserve_fields, %s keeps what Nomad had for %s. "+
		"Terraform has deployed no earlier jobspec, so it cannot tell whether yours is an edit. To deploy the jobspec's value, "+
		"apply once without that path in preserve_fields.", change.Key, listKeys(change, keys))
}

// keysAtRisk is for a create that has failed after the old job has gone. It is nil if the jobspec gives the same keys.
func keysAtRisk(change stored.Change, old *stored.Job) error {
	keys := change.Overruled(old)
	if len(keys) == 0 {
		return nil
	}
	return notice.New("The preserved fields are not carried over", "The job that %s replaces had other values than the jobspec for %s. "+
		"The state does not hold them, so the next apply deploys the jobspec's. Put the right values into the jobspec first.",
		change.Key, listKeys(change, keys))
}

// listKeys allows for a key that is made from a write-only variable.
func listKeys(change stored.Change, keys []stored.Field) string {
	paths := make([]string, len(keys))
	for i, key := range keys {
		paths[i] = key.String()
	}
	list := strings.Join(paths, ", ")
	if change.Spec.Secret {
		return change.Spec.Scrubber().ScrubWhole(list)
	}
	return list
}
