package job

import (
	"bytes"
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

const (
	hashBytes = 6
	wordBytes = 3
)

// A Fingerprint tells which fields of a job have changed, and holds none of their values.
type Fingerprint struct {
	Job Hashes `json:"job"`
	// Vocabulary holds a short hash of each field name that the server sent, even with a zero value.
	// A field outside it comes from a newer Nomad.
	Vocabulary []byte `json:"vocabulary"`
}

// Hashes cover a job, a group or a task. Parts are its groups or tasks.
type Hashes struct {
	Fields map[string]string `json:"fields"`
	Parts  map[string]Hashes `json:"parts,omitempty"`
}

type word [wordBytes]byte

func wordFor(block, name string) word {
	sum := sha256.Sum256([]byte(block + "." + name))
	return word(sum[:wordBytes])
}

func hash(value any) string {
	sum := sha256.Sum256(encode(value))
	return base64.RawURLEncoding.EncodeToString(sum[:hashBytes])
}

// Fingerprint takes the job as Nomad stored it.
func (j *Job) Fingerprint() Fingerprint {
	p := pruner{seen: map[word]bool{}}
	fingerprint := Fingerprint{Job: p.hashes(j)}
	for _, w := range slices.SortedFunc(maps.Keys(p.seen), func(a, b word) int { return bytes.Compare(a[:], b[:]) }) {
		fingerprint.Vocabulary = append(fingerprint.Vocabulary, w[:]...)
	}
	return fingerprint
}

// hashesOf covers only those fields of the job that the fingerprinted one could have had.
func (f Fingerprint) hashesOf(j *Job) Hashes {
	p := pruner{known: map[word]bool{}}
	for chunk := range slices.Chunk(f.Vocabulary, wordBytes) {
		if len(chunk) == wordBytes {
			p.known[word(chunk)] = true
		}
	}
	return p.hashes(j)
}

// A pruner drops zero values, bookkeeping and fields that are not known. It notes the fields seen.
type pruner struct{ known, seen map[word]bool }

func (p pruner) hashes(j *Job) Hashes {
	document := j.document()
	delete(field[object](document, "Meta"), RetryKey)
	return hashParts(p.block("Job", document), "TaskGroups", "Tasks")
}

func hashParts(block object, levels ...string) Hashes {
	hashes := Hashes{Fields: map[string]string{}}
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
	}
	return hashes
}

func (p pruner) block(name string, block object) object {
	// A block that the fingerprinted job did not have is taken whole.
	familiar := p.known[wordFor(name, "")]
	p.note(name, "")
	kept := object{}
	for key, value := range block {
		p.note(name, key)
		if slices.Contains(bookkeeping[name], key) || familiar && !p.known[wordFor(name, key)] {
			continue
		}
		if value = p.value(key, value); !isZero(value) {
			kept[key] = value
		}
	}
	return kept
}

func (p pruner) note(block, name string) {
	if p.seen != nil {
		p.seen[wordFor(block, name)] = true
	}
}

func (p pruner) value(name string, value any) any {
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			value[i] = p.value(name, element)
		}
	case object:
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
	case object:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == json.Number("0")
}
