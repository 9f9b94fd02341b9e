package rollout

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

func TestSafeLines(t *testing.T) {
	hide := spec.Scrubber{}.WithSecrets([]string{"hunter2", "first line\nsecond\tline"}).ScrubWhole
	long := strings.Repeat("é", longestLine)
	for text, want := range map[string]string{
		"one\r\n\n  two \n": "one|  two",
		"10%\r20%":          "10%|20%",
		"\x1b[31mred\x1b[0m \x1b]0;title\aand\x00\b": "red and",
		"right\u202eleft \u009b2J \xff":              "rightleft 2J \uFFFD",
		`pass=hunter2, key "DB_URL"`:                 `pass=(hidden), key "DB_URL"`,
		"hun\x1b[1mter\x002":                         "(hidden)",
		"[a] first line\n[a] second\tline":           "[a] (hidden)|[a] (hidden)",
		"x" + long + "hunter2":                       "x" + long[:498] + " … " + long[:492] + "(hidden)",
	} {
		if got := strings.Join(safeLines(text, hide), "|"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestWithoutTornLines(t *testing.T) {
	filler := strings.Repeat("x", logWindow)
	for name, c := range map[string]struct{ end, want string }{
		"a whole log":              {"a\nb", "a\nb"},
		"the end of one":           {filler + "\nb", "b"},
		"one that has grown":       {filler + "\nb\n" + filler[3:], "b\n"},
		"the end of a single line": {filler + "y\n", "… " + filler[:logWindow/4-2] + "y\n"},
	} {
		if got := withoutTornLines(c.end); got != c.want {
			t.Errorf("%s: got %.20q, of %d bytes", name, got, len(got))
		}
	}
}

func TestLastLinesOfTheLastRun(t *testing.T) {
	for _, c := range []struct {
		lines             string
		runs, count, size int
		want              string
	}{
		{"a b b a b b", 3, 9, 99, "a b b"},
		{"a b b a b b", 1, 9, 99, "a b b a b b"},
		{"a b a c", 2, 9, 99, "a b a c"},
		{"a b c", 1, 2, 99, "b c"},
		{"aa bb cc", 1, 9, 5, "bb cc"},
		{"", 2, 9, 99, ""},
	} {
		got := lastLines(lastOfEqualRuns(strings.Fields(c.lines), c.runs), c.count, c.size)
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestLastCrash(t *testing.T) {
	for events, want := range map[string]struct {
		at           int64
		startedAgain bool
	}{
		"Started":                                                   {},
		"Started,Terminated":                                        {},
		"Started,Terminated,Not Restarting":                         {3, false},
		"Started,Terminated,Restarting,Killing":                     {3, false},
		"Started,Terminated,Restarting,Started":                     {3, true},
		"Started,Terminated,Restarting,Started,Terminated":          {3, false},
		"Started,Killing,Terminated,Killed":                         {},
		"Restarting,Started,Killing,Terminated":                     {1, true},
		"Restart Signaled,Terminated,Restarting":                    {},
		"Restart Signaled,Restarting,Started,Terminated,Restarting": {5, false},
	} {
		var history []*api.TaskEvent
		for i, kind := range strings.Split(events, ",") {
			history = append(history, &api.TaskEvent{Type: kind, Time: int64(i + 1)})
		}
		if at, startedAgain := lastCrash(history); at != want.at || startedAgain != want.startedAgain {
			t.Errorf("%s: got %d, %t", events, at, startedAgain)
		}
	}
}
