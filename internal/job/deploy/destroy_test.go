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
