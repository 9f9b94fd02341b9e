package record

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// HasJob is false of another provider's state, and of a tainted resource's.
func (p Private) HasJob() bool { return p.has(jobKey) }

// Job is the zero value if there is no record.
func (p Private) Job() (OfJob, error) { return read[OfJob](p, jobKey) }

// SetJob replaces the record.
func (p Private) SetJob(job OfJob) { write(p, jobKey, job) }

// AppliedReading stands for a jobspec that reads files, since the state has only their digests.
type AppliedReading struct {
	// Of is a digest of the inputs that it was made from.
	Of string `json:"of"`
	// Memo is a diff.Memo.
	Memo json.RawMessage `json:"reading"`
}

// HasAppliedReading is false of a job that reads no files.
func (p Private) HasAppliedReading() bool { return p.has(memoKey) }

// AppliedReading is nil if there is none, or if it cannot be read. A plan then tells less of what changes.
func (p Private) AppliedReading() *AppliedReading {
	reading, err := read[*AppliedReading](p, memoKey)
	if err != nil {
		return nil
	}
	return reading
}

// SetAppliedReading drops it for nil.
func (p Private) SetAppliedReading(reading *AppliedReading) {
	if reading == nil {
		p.drop(memoKey)
	} else {
		write(p, memoKey, reading)
	}
}

// MarkedByRefresh is true from a job's refresh until its next update.
func (p Private) MarkedByRefresh() bool { return p.has(refreshedKey) }

// MarkRefresh sets or clears that mark.
func (p Private) MarkRefresh(refreshed bool) { p.setFlag(refreshedKey, refreshed) }

// KeptOnce means that the delete of a deposed copy has been refused already, for the sake of the job's counts.
func (p Private) KeptOnce() bool { return p.has(keptOnceKey) }

// MarkKeptOnce lets the next delete go ahead.
func (p Private) MarkKeptOnce() { p.setFlag(keptOnceKey, true) }

// IsMarked reports whether this text is one that a refresh has made, by a mark at the end of the state's jobspec.
func (p Private) IsMarked(jobspec string) bool {
	sum, _ := read[string](p, markedKey) // One that cannot be read matches no text.
	return sum != "" && sum == sumOfText(jobspec)
}

// SetMarked takes an empty text for a jobspec without a mark.
func (p Private) SetMarked(jobspec string) {
	if jobspec == "" {
		p.drop(markedKey)
	} else {
		write(p, markedKey, sumOfText(jobspec))
	}
}

func sumOfText(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
