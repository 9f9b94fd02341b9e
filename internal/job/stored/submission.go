package stored

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Nomad's default limit. It drops a longer source, and then shows that of version 0.
const maxSource = 1_000_000

// Submission is the text that Nomad keeps beside a job for its UI.
// Variables go in as a var file, because each read corrupts stored VariableFlags.
type Submission struct {
	Source, Format, Variables string
	VariableFlags             map[string]string `json:",omitempty"`
}

// submission always gives a text, since a register without one inherits version 0's.
func (c Change) submission(body jsonObject) Submission {
	jobspec := c.Spec
	submission := Submission{Format: "hcl2", Source: jobspec.Source, Variables: jobspec.VarFile}
	switch {
	case jobspec.Secret:
		return Submission{Format: "hcl2", Source: SecretNote}
	case c.hasOtherKeys(body), !jobspec.ShowValues && !c.showsAll(jobspec.GivenTexts()):
		// The UI starts a stopped job from this text, so it must give the job that ran. And whoever reads the job may read it.
		submission = Submission{Format: "json", Source: (&Job{raw: encode(body)}).AsJobspec()}
	case jobspec.JSON != nil:
		submission.Format = "json"
	}
	if len(submission.Source)+len(submission.Variables) > maxSource {
		return Submission{Format: "hcl2", Source: "# Terraform does not store this job's source, because it is over Nomad's limit.\n"}
	}
	return submission
}

func (c Change) hasOtherKeys(body jsonObject) bool {
	return len(c.Preserve.Fields) > 0 && !maps.Equal(c.Preserve.KeysIn(c.Job), c.Preserve.keysIn(body))
}

// showsAll reports whether each of the texts can be read in the parsed job.
func (c Change) showsAll(texts []string) bool {
	if len(texts) == 0 {
		return true
	}
	var all strings.Builder
	writeTexts(&all, c.Job.document(), false)
	return !slices.ContainsFunc(texts, func(text string) bool {
		duration, err := time.ParseDuration(text)
		asDuration := err == nil && strings.Contains(all.String(), fmt.Sprintf("%s%d%[1]s", stepEnd, duration))
		return !asDuration && !strings.Contains(all.String(), strings.TrimSpace(text))
	})
}

// writeTexts writes each value, and each key that is the user's own.
func writeTexts(all *strings.Builder, value any, ownKeys bool) {
	switch value := value.(type) {
	case nil:
	case jsonObject:
		for key, child := range value {
			if ownKeys {
				writeTexts(all, key, false)
			}
			writeTexts(all, child, ownKeys || isFreeMap(key) || slices.Contains(namedBlocks, key))
		}
	case []any:
		for _, element := range value {
			writeTexts(all, element, ownKeys)
		}
	default:
		fmt.Fprint(all, stepEnd, value, stepEnd)
	}
}
