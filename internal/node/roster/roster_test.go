package roster

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	node := func(id, status string) Node { return Node{ID: id, Name: "w", Status: status} }
	free, second := candidate{Node: node("free", "ready")}, candidate{Node: node("second", "ready")}
	theirs, ours := candidate{Node: node("theirs", "ready"), mark: "other"}, candidate{Node: node("ours", "ready"), mark: "own"}
	for name, c := range map[string]struct {
		candidates []candidate
		byID       bool
		want       string
	}{
		"none":                     {},
		"one":                      {candidates: []candidate{free}, want: "free"},
		"still starting":           {candidates: []candidate{{Node: node("new", "initializing")}}},
		"beside one that is down":  {candidates: []candidate{{Node: node("old", "down")}, free}, want: "free"},
		"beside a dead machine":    {candidates: []candidate{{Node: node("old", "ready"), silent: true}, free}, want: "free"},
		"only the predecessor":     {candidates: []candidate{theirs}},
		"beside the predecessor":   {candidates: []candidate{theirs, free}, want: "free"},
		"the predecessor, by ID":   {candidates: []candidate{theirs}, byID: true, want: "theirs"},
		"after a create was cut":   {candidates: []candidate{ours}, want: "ours"},
		"two":                      {candidates: []candidate{free, second}, want: "error"},
		"ours and a free namesake": {candidates: []candidate{ours, free}, want: "error"},
	} {
		search := Search{Selector: Selector{Name: "w"}, Marks: []string{"own"}}
		if c.byID {
			search.Selector = Selector{ID: "theirs"}
		}
		var got string
		if chosen, err := search.choose(c.candidates); err != nil {
			got = "error"
		} else if chosen != nil {
			got = chosen.ID
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMetaPatch(t *testing.T) {
	type meta = map[string]string
	for name, c := range map[string]struct {
		has     clientMeta
		wanted  meta
		dropped []string
		want    string
	}{
		"a new key":      {wanted: meta{"a": "1"}, want: `{"a":"1"}`},
		"an empty value": {wanted: meta{"a": ""}, want: `{"a":""}`},
		"as it is": {
			has: clientMeta{Meta: meta{"a": "1", "theirs": "2"}}, wanted: meta{"a": "1"}, dropped: []string{"a"}, want: `{}`,
		},
		"removed":             {has: clientMeta{Meta: meta{"a": "1"}}, dropped: []string{"a"}, want: `{"a":null}`},
		"removed, and static": {has: clientMeta{meta{"a": "1"}, meta{"a": "0"}}, dropped: []string{"a"}, want: `{"a":"0"}`},
		"removed, and hidden": {has: clientMeta{nil, meta{"a": "0"}}, dropped: []string{"a"}, want: `{"a":"0"}`},
		"removed already":     {dropped: []string{"a"}, want: `{}`},
	} {
		if got, _ := json.Marshal(c.has.target(c.wanted, c.dropped).missingFrom(c.has.Meta)); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCheckFilter(t *testing.T) {
	for filter, want := range map[string]string{
		`Meta.generation == "blue"`:             "",
		`Meta.Drain == "x" and Name != "Drain"`: "",
		"":                                      "is empty",
		" \n":                                   "is empty",
		`Name = "a"`:                            "does not parse",
		`Name == "a" and not Drain == true`:     "goes by Drain",
		`SchedulingEligibility == "eligible"`:   "goes by SchedulingEligibility",
	} {
		if err := CheckFilter(filter); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", filter, err, want)
		}
	}
}

// With another mark, each node of a released state would look like another resource's.
func TestMarkOf_IsAsReleased(t *testing.T) {
	if got := MarkOf("i-1", "HOLDER") + " " + MarkOf("", "HOLDER"); got != "machine-f105b11df43d5d32 resource-HOLDER" {
		t.Errorf("got %s", got)
	}
}
