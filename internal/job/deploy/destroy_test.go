package deploy

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestRemoval_Admit(t *testing.T) {
	const another, lowers = "The job is not the one that Terraform saw", "Refusing to lower a live count"
	scaled, edited := sample{count: 15, version: 1}, sample{rev: "x", version: 1}
	withoutRecord := func(f *Predecessor) { f.Seen.Digest = "" }
	for name, c := range map[string]struct {
		was sample
		// history ends with the live job.
		history []sample
		blind   bool
		// next is the count of the replacement, if there is one.
		next     int
		preserve bool
		adjust   func(*Predecessor)
		want     string
	}{
		"as seen":   {history: []sample{{}}},
		"gone":      {},
		"made anew": {history: []sample{{born: 5}}, want: another},
		"made after the plan": {
			history: []sample{{}}, adjust: func(f *Predecessor) { f.Seen = record.LastSeen{Missing: true} }, want: another,
		},
		"a twin on another cluster": {history: []sample{{cluster: 1}}, blind: true, want: another},
		"a twin that was scaled":    {history: []sample{{cluster: 1}, {cluster: 1, count: 3, version: 1}}, blind: true, want: another},
		"a twin that is stopped":    {history: []sample{{cluster: 1, stopped: true}}, blind: true},
		"edited":                    {history: []sample{{}, edited}},
		"edited, blind":             {history: []sample{{}, edited}, blind: true, want: changedOutside},
		"scaled, blind":             {history: []sample{{}, scaled}, blind: true},
		"scaled often, blind":       {history: []sample{{count: 2, version: 8}, {count: 3, version: 9}}, blind: true},
		"scaled, without a record":  {history: []sample{{}, scaled}, blind: true, adjust: withoutRecord},
		"scaled often, without a record": {
			history: []sample{{count: 2, version: 8}, {count: 3, version: 9}}, blind: true, adjust: withoutRecord,
			want: "The job cannot be recognised",
		},
		"held by another": {history: []sample{{born: 5}}, adjust: func(f *Predecessor) { f.Spared = true }},
		"claimed":         {history: []sample{{}, scaled}, next: 1, adjust: func(f *Predecessor) { f.Spared = true }},

		"replaced, risen since":      {history: []sample{{}, scaled}, next: 1, want: lowers},
		"replaced, risen, preserved": {history: []sample{{}, scaled}, next: 1, preserve: true},
		"replaced by a larger job":   {history: []sample{{}, scaled}, next: 20},
		"replaced, count seen":       {was: sample{count: 15, most: 20}, history: []sample{{count: 15, most: 20}}, next: 1},
		"replaced, scaling and blind": {
			was: sample{count: 15, most: 20}, history: []sample{{count: 15, most: 20}}, next: 1, blind: true, want: lowers,
		},
		"replaced, scaling and a fallback": {
			was: sample{count: 15, most: 20}, history: []sample{{count: 15, most: 20}}, next: 1, want: lowers,
			adjust: func(f *Predecessor) { f.Seen.BesideFallback = true },
		},
	} {
		removal := Removal{Prior: c.was.applied(Settings{Deregister: true})}
		removal.Sight = sightOf(c.blind)
		var live Found
		for _, version := range c.history {
			live.Job = version.job()
			live.History = append(live.History, live.Job)
		}
		predecessor := removal.asPredecessor(live)
		if c.adjust != nil {
			c.adjust(&predecessor)
		}
		var next stored.Sizes
		if c.next > 0 {
			removal.Next, next = &record.Replacement{}, stored.Sizes{
				Counts: stored.Counts{"g": c.next}, Preserve: stored.Preserve{Counts: c.preserve},
			}
		}
		if got := summaries(removal.admit([]Predecessor{predecessor}, next)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRemoval_Resumes(t *testing.T) {
	for name, c := range map[string]struct {
		adjust func(*Removal)
		want   bool
	}{
		"not seen to end":       {func(*Removal) {}, true},
		"succeeded unwatched":   {func(r *Removal) { r.Record.Unfinished, r.Record.Unwatched = false, true }, true},
		"without a record":      {func(r *Removal) { r.Record = record.OfJob{} }, true},
		"failed":                {func(r *Removal) { r.Record.Failed = true }, false},
		"tainted after success": {func(r *Removal) { r.Record.Unfinished = false }, false},
		"by -replace":           {func(r *Removal) { r.Next.Tainted = false }, false},
		"a destroy":             {func(r *Removal) { r.Next = nil }, false},
		"a state without a job": {func(r *Removal) { r.Vacant = true }, false},
		"run_once is removed":   {func(r *Removal) { r.Next.RunOnce = false }, false},
		"run_once is added":     {func(r *Removal) { r.RunOnce = false }, false},
		"a new ID":              {func(r *Removal) { r.Next.Successor.Key.ID = "new" }, false},
	} {
		removal := Removal{Prior: sample{kind: "batch"}.applied(Settings{RunOnce: true})}
		removal.Record.Unfinished = true
		removal.Next = &record.Replacement{Tainted: true, RunOnce: true, Successor: record.Successor{Key: removal.Key}}
		c.adjust(&removal)
		if got := removal.Resumes(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestRemoval_Outgrown(t *testing.T) {
	always, byDefault := stored.Preserve{Counts: true}, stored.Preserve{Scaled: true}
	for name, c := range map[string]struct {
		// The job was deployed with a count of 2.
		live     sample
		preserve stored.Preserve
		adjust   func(*Removal, *Predecessor)
		want     int
	}{
		"preserved":            {live: sample{count: 7}, preserve: always, want: 7},
		"preserved by default": {live: sample{count: 7, most: 9}, preserve: byDefault, want: 7},
		"no scaling block":     {live: sample{count: 7}, preserve: byDefault},
		"not scaled":           {live: sample{count: 2}, preserve: always},
		"stopped":              {live: sample{count: 7, stopped: true}, preserve: always},
		"a batch job":          {live: sample{count: 7, kind: "batch"}, preserve: always},
		"held by another":      {live: sample{count: 7}, preserve: always, adjust: func(_ *Removal, p *Predecessor) { p.Spared = true }},
		"a plain destroy": {
			live: sample{count: 7}, preserve: always, adjust: func(r *Removal, _ *Predecessor) { r.Overtaken = false },
		},
	} {
		removal := Removal{Prior: sample{count: 2}.applied(Settings{Preserve: c.preserve}), Overtaken: true}
		held := removal.asPredecessor(found(&c.live))
		if c.adjust != nil {
			c.adjust(&removal, &held)
		}
		if got := removal.outgrown(held)["g"]; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestRemoval_DefersPurge(t *testing.T) {
	byDefault := func(r *Removal) { r.Next.Successor.Preserve = stored.Preserve{Scaled: true} }
	for name, c := range map[string]struct {
		live   sample
		adjust func(*Removal)
		want   bool
	}{
		"preserved":            {sample{}, func(*Removal) {}, true},
		"preserved by default": {sample{most: 9}, byDefault, true},
		"no scaling block":     {sample{}, byDefault, false},
		"no purge":             {sample{}, func(r *Removal) { r.Purge = false }, false},
		"a destroy":            {sample{}, func(r *Removal) { r.Next = nil }, false},
		"a new ID":             {sample{}, func(r *Removal) { r.Next.Successor.Key.ID = "new" }, false},
		"an unknown ID":        {sample{}, func(r *Removal) { r.Next.Successor.Key.ID = "" }, false},
	} {
		removal := Removal{Prior: c.live.applied(Settings{Purge: true}), Next: &record.Replacement{}}
		removal.Next.Successor.Key, removal.Next.Successor.Preserve = removal.Key, stored.Preserve{Counts: true}
		c.adjust(&removal)
		if got := removal.defersPurge(removal.asPredecessor(found(&c.live))); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestHandovers_GoToTheirOwnRegion(t *testing.T) {
	in := func(region string) stored.Key { return stored.Key{ID: "api", Namespace: "default", Region: region} }
	for name, c := range map[string]struct {
		next  record.Successor
		taker stored.Key
		want  int
	}{
		"the same region":                {record.Successor{Key: in("west"), KeyIsFinal: true}, in("west"), 1},
		"another region":                 {record.Successor{Key: in("west"), KeyIsFinal: true}, in("east"), 0},
		"the agent's, after a named one": {record.Successor{Key: in("west"), KeyIsFinal: true}, in(""), 0},
		"a named one, after the agent's": {record.Successor{Key: in(""), KeyIsFinal: true}, in("west"), 0},
		"unknown, and it stays":          {record.Successor{}, in(""), 1},
		"unknown, and it moves":          {record.Successor{}, in("east"), 0},
	} {
		var handovers Handovers[string]
		handovers.Leave(c.next, in("west"), "counts")
		if first, second := handovers.Take(c.taker), handovers.Take(c.taker); len(first) != c.want || len(second) != 0 {
			t.Errorf("%s: got %q and then %q", name, first, second)
		}
	}
}
