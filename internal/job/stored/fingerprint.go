package stored

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
)

// RetryKey is the job's meta key that forces a new version. It is never drift.
const RetryKey = "terraform_rollout_attempt"

// These lists and the hashes are part of the state's format: a change would show as drift.
var (
	// bookkeeping is what Nomad changes by itself, and what is compared apart from the hashes.
	bookkeeping = map[string][]string{
		"Job": {
			"Status", "StatusDescription", "Stable", "Stop", "Version", "VersionTag", "SubmitTime", "NomadTokenID",
			"CreateIndex", "ModifyIndex", "JobModifyIndex", "ConsulToken", "VaultToken",
		},
		"TaskGroups":      {"Count"},
		"Scaling":         {"ID", "CreateIndex", "ModifyIndex"},
		"ScalingPolicies": {"ID", "CreateIndex", "ModifyIndex"},
	}
	// freeMaps hold the user's own keys, where an empty value is not the same as none.
	freeMaps = []string{
		"Meta", "CanaryMeta", "Env", "Config", "Policy", "Target", "Options", "Header", "GetterOptions", "GetterHeaders",
		"TaggedAddresses", "Args", "Add", "Set",
	}
	// namedBlocks map the user's own keys to blocks.
	namedBlocks = []string{"Volumes", "EnvoyGatewayBindAddresses"}
)

const hashBytes = 6

// A Fingerprint tells which fields of a job have changed, and holds none of their values.
type Fingerprint struct {
	Job Hashes `json:"job"`
	// KnownFields stands for each field name that the server sent, even with a zero value.
	// It tells the fields of a newer Nomad from an edit.
	KnownFields []byte `json:"known"`
	// NamesKeys means that the hashes have Keys.
	NamesKeys bool `json:"names_keys,omitempty"`
	// Without match the keys that the hashes leave out, since someone else owns them.
	Without Patterns `json:"without,omitempty"`
}

// Hashes cover a job, a group or a task. Parts are its groups or tasks.
type Hashes struct {
	Fields map[string]string `json:"fields"`
	Parts  map[string]Hashes `json:"parts,omitempty"`
	// Keys has a hash for each key of the keyedFields.
	Keys map[string]map[string]string `json:"keys,omitempty"`
}

var keyedFields = []string{"Env", "Meta", "Config"}

func (h Hashes) withoutKeys() Hashes {
	h.Keys, h.Parts = nil, maps.Clone(h.Parts)
	for name, part := range h.Parts {
		h.Parts[name] = part.withoutKeys()
	}
	return h
}

// WithoutKeys is for a job in which even a key may come from a secret.
func (f Fingerprint) WithoutKeys() Fingerprint {
	f.Job, f.NamesKeys = f.Job.withoutKeys(), false
	return f
}

// SinceNomad111 reports whether the job had a field that came with that release.
func (f Fingerprint) SinceNomad111() bool {
	return decodeKnownFields(f.KnownFields)[hashField("Tasks", "Secrets")]
}

func hash(value any) string {
	sum := sha256.Sum256(encode(value))
	return base64.RawURLEncoding.EncodeToString(sum[:hashBytes])
}

// Fingerprint takes the job as Nomad stored it.
func (j *Job) Fingerprint(without ...string) Fingerprint {
	p := newPruner(nil)
	hashes := p.hashes(j, Preserve{Fields: without})
	return Fingerprint{Job: hashes, KnownFields: p.seen.encode(), NamesKeys: true, Without: without}
}

// hashesOf covers only those fields of the job that the fingerprinted one could have had.
func (f Fingerprint) hashesOf(j *Job, preserve Preserve) Hashes {
	p := f.pruner()
	preserve.Fields = slices.Concat(preserve.Fields, f.Without)
	hashes := p.hashes(j, preserve)
	if p.skippedValue && !p.skippedZero {
		// Nomad may omit further fields while they are empty. Only a new field that comes
		// although it is empty proves another release; without one, these were set by someone.
		maps.Copy(p.known, apiFields())
		hashes = p.hashes(j, preserve)
	}
	return hashes
}

// Overlooks reports whether the job has a value in a field that the fingerprinted one could not have had.
func (f Fingerprint) Overlooks(j *Job) bool {
	p := f.pruner()
	p.hashes(j, Preserve{})
	return p.skippedValue
}

func (f Fingerprint) pruner() *pruner {
	known := decodeKnownFields(f.KnownFields)
	maps.Copy(known, sparseFields())
	return newPruner(known)
}

// A pruner drops zero values, bookkeeping and fields that are not known. It notes the fields seen.
type pruner struct {
	known, seen               knownFields
	skippedValue, skippedZero bool
}

func newPruner(known knownFields) *pruner { return &pruner{known: known, seen: knownFields{}} }

func (p *pruner) hashes(j *Job, preserve Preserve) Hashes {
	document := j.document()
	preserve.strip(document)
	delete(field[jsonObject](document, "Meta"), RetryKey)
	return hashParts(p.block("Job", document), "TaskGroups", "Tasks")
}

func hashParts(block jsonObject, levels ...string) Hashes {
	hashes := Hashes{Fields: map[string]string{}, Keys: map[string]map[string]string{}}
	for name, value := range block {
		if len(levels) > 0 && name == levels[0] {
			hashes.Parts = map[string]Hashes{}
			var order []string
			for _, part := range children(block, name) {
				partName := field[string](part, "Name")
				delete(part, "Name")
				hashes.Parts[partName], order = hashParts(part, levels[1:]...), append(order, partName)
			}
			value = order
		}
		hashes.Fields[name] = hash(value)
		if entries, ok := value.(jsonObject); ok && slices.Contains(keyedFields, name) {
			hashes.Keys[name] = map[string]string{}
			for key, entry := range entries {
				hashes.Keys[name][key] = hash(entry)
			}
		}
	}
	return hashes
}

func (p *pruner) block(name string, block jsonObject) jsonObject {
	// A block that the fingerprinted job did not have is taken whole.
	familiar := p.known[hashField(name, "")]
	p.seen[hashField(name, "")] = true
	kept := jsonObject{}
	for key, value := range block {
		sum := hashField(name, key)
		p.seen[sum] = true
		if slices.Contains(bookkeeping[name], key) {
			continue
		}
		if familiar && !p.known[sum] {
			p.skippedZero, p.skippedValue = p.skippedZero || isZero(value), p.skippedValue || !isZero(value)
			continue
		}
		value = p.value(key, value)
		if !isZero(value) {
			kept[key] = value
		}
	}
	return kept
}

func (p *pruner) value(name string, value any) any {
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			value[i] = p.value(name, element)
		}
	case jsonObject:
		switch {
		case slices.Contains(namedBlocks, name):
			for key, block := range value {
				value[key] = p.value(name+"[]", block)
			}
		case !slices.Contains(freeMaps, name):
			return p.block(name, value)
		}
	}
	return value
}

func isZero(value any) bool {
	switch value := value.(type) {
	case jsonObject:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == json.Number("0")
}
