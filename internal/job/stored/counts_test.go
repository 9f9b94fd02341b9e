package stored

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func decode(t *testing.T, format string, args ...any) *Job {
	t.Helper()
	j := &Job{}
	acctest.Check(t, json.Unmarshal(fmt.Appendf(nil, format, args...), j))
	return j
}

func TestCountsOver_APreservedCountMovesOnlyToTheNearestBound(t *testing.T) {
	for seed := range 500 {
		n := rapid.SliceOfN(rapid.IntRange(0, 12), 4, 4).Example(seed)
		least, most, written, live := min(n[0], n[1]), max(n[0], n[1]), n[2], n[3]
		j := decode(t, `{"TaskGroups": [{"Name": "kept", "Count": %[1]d, "Scaling": {"Min": %d, "Max": %d}},
			{"Name": "free", "Count": %[1]d}, {"Name": "excepted", "Count": %[1]d}, {"Name": "new", "Count": %[1]d}]}`,
			written, least, most)
		got := j.CountsOver(Counts{"kept": live, "free": live, "excepted": live, "gone": live},
			Preserve{Counts: true, Except: []string{"excepted"}})

		want := Counts{"kept": live, "free": live, "excepted": written, "new": written}
		if live < least {
			want["kept"] = least
		} else if live > most {
			want["kept"] = most
		}
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

// These are the orders in which Nomad can store a register and a concurrent scale. No test can force them on a real server.
func TestJudge_FindsWhatAConcurrentScaleDid(t *testing.T) {
	type version struct {
		rev   string
		count int
	}
	for name, c := range map[string]struct {
		after    []version
		ourIndex uint64
		undone   bool
		lost     Counts
	}{
		"scale after ours":            {[]version{{"new", 3}, {"new", 8}}, 1, false, Counts{}},
		"scale kept by Nomad":         {[]version{{"old", 8}, {"new", 8}}, 2, false, Counts{}},
		"scale overwritten":           {[]version{{"old", 8}, {"new", 3}}, 2, false, Counts{"g": 8}},
		"overwritten, then another":   {[]version{{"old", 8}, {"new", 3}, {"new", 5}}, 2, false, Counts{}},
		"scale wrote the old job":     {[]version{{"new", 3}, {"old", 8}}, 1, true, Counts{}},
		"someone else's edit of ours": {[]version{{"new", 3}, {"theirs", 3}}, 1, false, Counts{}},
	} {
		var history []*Job
		for i, v := range append([]version{{"old", 3}}, c.after...) {
			history = append(history,
				decode(t, `{"Version": %d, "JobModifyIndex": %[1]d, "Meta": {"rev": %q}, "TaskGroups": [{"Name": "g", "Count": %d}]}`,
					i, v.rev, v.count))
		}
		change := Change{Job: history[c.ourIndex], Preserve: Preserve{Counts: true}}
		got := change.judge(history[0], history, Counts{"g": 3}, c.ourIndex)
		if got.Stored != history[c.ourIndex] || got.undone != c.undone || !maps.Equal(got.lostScales, c.lost) {
			t.Errorf("%s: took version %d, undone %t, lost %v", name, got.Stored.Version, got.undone, got.lostScales)
		}
	}
}
