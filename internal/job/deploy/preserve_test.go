package deploy

import (
	"encoding/json"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestPreserveOver_KeepsAScaledCountUnlessItIsEdited(t *testing.T) {
	byDefault := stored.Preserve{Scaled: true}
	applied := func(edit func(*record.OfJob)) *Prior {
		prior := sample{count: 2, most: 20}.applied(Settings{Preserve: byDefault})
		edit(&prior.Record)
		return &prior
	}
	asApplied := applied(func(*record.OfJob) {})
	runs, stopped := Found{Job: sample{count: 12, most: 20}.job()}, Found{Job: sample{count: 12, most: 20, stopped: true}.job()}
	predecessor := []Predecessor{asApplied.asPredecessor(stopped)}
	excepted := stored.Preserve{Scaled: true, Except: []string{"g"}}
	imported := applied(func(r *record.OfJob) { r.Imported = true })
	reverted := applied(func(r *record.OfJob) { r.Written["g"], r.Resized, r.RevertedTo = 5, []string{"g"}, new(uint64(0)) })

	for name, c := range map[string]struct {
		preserve stored.Preserve
		prior    *Prior
		live     Live
		want     bool
	}{
		"the same count":          {byDefault, asApplied, Live{Target: runs, Stated: stored.StatedCounts{"g": new(2)}}, true},
		"an edit":                 {byDefault, asApplied, Live{Target: runs, Stated: stored.StatedCounts{"g": new(3)}}, false},
		"a count that is removed": {byDefault, asApplied, Live{Target: runs, Stated: stored.StatedCounts{"g": nil}}, true},
		"no scaling block":        {byDefault, asApplied, Live{Target: runs}, false},
		"an exception":            {excepted, asApplied, Live{Stated: stored.StatedCounts{"g": nil}}, false},
		"switched off": {
			stored.Preserve{}, asApplied, Live{Target: runs, Stated: stored.StatedCounts{"g": new(2)}}, false,
		},
		"switched on, with an edit": {
			stored.Preserve{Counts: true}, asApplied, Live{Target: runs, Stated: stored.StatedCounts{"g": new(3)}}, true,
		},
		"in the plan of its import":   {byDefault, imported, Live{Stated: stored.StatedCounts{"g": new(3)}}, true},
		"an edit that Nomad reverted": {byDefault, reverted, Live{Target: runs, Stated: stored.StatedCounts{"g": new(5)}}, false},
		"an adoption":                 {byDefault, nil, Live{Target: runs, Stated: stored.StatedCounts{"g": new(15)}}, true},
		"a replacement": {
			byDefault, nil, Live{Target: stopped, Predecessors: predecessor, Stated: stored.StatedCounts{"g": new(2)}}, true,
		},
		"a replacement with an edit": {
			byDefault, nil, Live{Target: stopped, Predecessors: predecessor, Stated: stored.StatedCounts{"g": new(3)}}, false,
		},
		"a stopped job, which has more": {byDefault, nil, Live{Target: stopped, Stated: stored.StatedCounts{"g": new(3)}}, true},
		"a stopped job, which has less": {byDefault, nil, Live{Target: stopped, Stated: stored.StatedCounts{"g": new(15)}}, false},
	} {
		if got := inputsWith(Settings{Preserve: c.preserve}, c.prior).preserveOver(c.live).Count("g"); got != c.want {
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
		if got := inputsWith(settings, new(applied.applied(settings))).admitMultiregion(live); (got != nil) != c.refused {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
