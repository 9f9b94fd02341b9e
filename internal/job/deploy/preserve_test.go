package deploy

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestPreserveOver_KeepsAScaledCountUnlessItIsEdited(t *testing.T) {
	byDefault := stored.Preserve{Scaled: true}
	applied := func(edit func(*Record)) *Prior {
		prior := sample{count: 2, most: 20}.applied(Settings{Preserve: byDefault})
		edit(&prior.Record)
		return &prior
	}
	asApplied := applied(func(*Record) {})
	runs, stopped := Found{Job: sample{count: 12, most: 20}.job()}, Found{Job: sample{count: 12, most: 20, stopped: true}.job()}
	predecessor := []Predecessor{asApplied.asPredecessor(stopped)}
	excepted := stored.Preserve{Scaled: true, Except: []string{"g"}}
	imported := applied(func(r *Record) { r.Imported = true })
	reverted := applied(func(r *Record) { r.Written["g"], r.Resized, r.RevertedTo = 5, []string{"g"}, new(uint64(0)) })

	for name, c := range map[string]struct {
		preserve stored.Preserve
		prior    *Prior
		live     Live
		want     bool
	}{
		"the same count":                {byDefault, asApplied, Live{Target: runs, Stated: Stated{"g": new(2)}}, true},
		"an edit":                       {byDefault, asApplied, Live{Target: runs, Stated: Stated{"g": new(3)}}, false},
		"a count that is removed":       {byDefault, asApplied, Live{Target: runs, Stated: Stated{"g": nil}}, true},
		"no scaling block":              {byDefault, asApplied, Live{Target: runs}, false},
		"an exception":                  {excepted, asApplied, Live{Stated: Stated{"g": nil}}, false},
		"switched off":                  {stored.Preserve{}, asApplied, Live{Target: runs, Stated: Stated{"g": new(2)}}, false},
		"switched on, with an edit":     {stored.Preserve{Counts: true}, asApplied, Live{Target: runs, Stated: Stated{"g": new(3)}}, true},
		"in the plan of its import":     {byDefault, imported, Live{Stated: Stated{"g": new(3)}}, true},
		"an edit that Nomad reverted":   {byDefault, reverted, Live{Target: runs, Stated: Stated{"g": new(5)}}, false},
		"an adoption":                   {byDefault, nil, Live{Target: runs, Stated: Stated{"g": new(15)}}, true},
		"a replacement":                 {byDefault, nil, Live{Target: stopped, Predecessors: predecessor, Stated: Stated{"g": new(2)}}, true},
		"a replacement with an edit":    {byDefault, nil, Live{Target: stopped, Predecessors: predecessor, Stated: Stated{"g": new(3)}}, false},
		"a stopped job, which has more": {byDefault, nil, Live{Target: stopped, Stated: Stated{"g": new(3)}}, true},
		"a stopped job, which has less": {byDefault, nil, Live{Target: stopped, Stated: Stated{"g": new(15)}}, false},
	} {
		if got := (Inputs{Settings: Settings{Preserve: c.preserve}, Prior: c.prior}).preserveOver(c.live).Count("g"); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAdmitMultiregion_RefusesToUndoAScaleUnasked(t *testing.T) {
	for name, c := range map[string]struct {
		preserve stored.Preserve
		count    int
		refused  bool
	}{
		"scaled":       {stored.Preserve{Scaled: true}, 12, true},
		"as applied":   {stored.Preserve{Scaled: true}, 2, false},
		"switched off": {stored.Preserve{}, 12, false},
	} {
		applied, settings := sample{count: 2, most: 20}, Settings{Preserve: c.preserve}
		live := Live{Change: applied.change(c.preserve), Target: Found{Job: sample{count: c.count, most: 20}.job()}}
		if err := json.Unmarshal([]byte(`{"Regions": [{"Name": "east"}]}`), &live.Change.Job.Multiregion); err != nil {
			t.Fatal(err)
		}
		if got := (Inputs{Settings: settings, Prior: new(applied.applied(settings))}).admitMultiregion(live); (got != nil) != c.refused {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRecord_LocateTellsACollectedJobFromAnotherCluster(t *testing.T) {
	last := Landmarks{Index: 50, Keys: []string{"a", "b"}}
	for name, c := range map[string]struct {
		now                       Landmarks
		present, suspect, already bool
		want                      string
	}{
		"collected":                      {now: Landmarks{60, []string{"a"}}, want: "false {60 [a]}"},
		"a lower index":                  {now: Landmarks{3, []string{"x"}}, want: "true {50 [a b]}"},
		"a lower index, and no keys":     {now: Landmarks{Index: 3}, want: "true {50 [a b]}"},
		"a snapshot that was restored":   {now: Landmarks{3, []string{"a"}}, want: "false {3 [a]}"},
		"rotated keys":                   {now: Landmarks{60, []string{"x"}}, want: "false {60 [x]}"},
		"new keys at a new endpoint":     {now: Landmarks{60, []string{"x"}}, suspect: true, want: "true {50 [a b]}"},
		"an old key at a new endpoint":   {now: Landmarks{60, []string{"b", "x"}}, suspect: true, want: "false {60 [b x]}"},
		"no keys at a new endpoint":      {now: Landmarks{Index: 60}, suspect: true, want: "false {60 [a b]}"},
		"a new cluster that caught up":   {now: Landmarks{60, []string{"x"}}, already: true, want: "true {50 [a b]}"},
		"back at the old one":            {now: Landmarks{60, []string{"a"}}, already: true, want: "false {60 [a]}"},
		"a new cluster that has the job": {now: Landmarks{3, []string{"x"}}, present: true, want: "false {3 [x]}"},
	} {
		remembered := Record{Cluster: last, Elsewhere: c.already}
		if remembered.locate(c.now, !c.present, c.suspect); fmt.Sprint(remembered.Elsewhere, remembered.Cluster) != c.want {
			t.Errorf("%s: got %t %v, want %s", name, remembered.Elsewhere, remembered.Cluster, c.want)
		}
	}
}
