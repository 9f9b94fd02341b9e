package deploy

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestRemoval_Resumes(t *testing.T) {
	for name, c := range map[string]struct {
		adjust func(*Removal)
		want   bool
	}{
		"not seen to end":       {func(*Removal) {}, true},
		"succeeded unwatched":   {func(r *Removal) { r.Record.Run.Outcome = record.SucceededLate }, true},
		"without a record":      {func(r *Removal) { r.Record = record.OfJob{} }, true},
		"failed":                {func(r *Removal) { r.Record.Run.Outcome = record.Failed }, false},
		"tainted after success": {func(r *Removal) { r.Record.Run.Outcome = record.Succeeded }, false},
		"by -replace":           {func(r *Removal) { r.Next.Tainted = false }, false},
		"a destroy":             {func(r *Removal) { r.Next = nil }, false},
		"a state without a job": {func(r *Removal) { r.Scheduler, r.Stopped = "", true }, false},
		"run_once is removed":   {func(r *Removal) { r.Next.RunOnce = false }, false},
		"run_once is added":     {func(r *Removal) { r.RunOnce = false }, false},
		"a new ID":              {func(r *Removal) { r.Next.Key.ID = "new" }, false},
	} {
		removal := Removal{Prior: sample{kind: "batch"}.applied(Settings{RunOnce: true})}
		removal.Record.Run.Outcome = record.Open
		removal.Next = &record.Replacement{Tainted: true, RunOnce: true, NextJob: record.NextJob{Key: removal.Key}}
		c.adjust(&removal)
		if got := removal.resumes(); got != c.want {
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
			live: sample{count: 7}, preserve: always, adjust: func(r *Removal, _ *Predecessor) { r.Deposed = false },
		},
	} {
		removal := Removal{Prior: sample{count: 2}.applied(Settings{Preserve: c.preserve}), Deposed: true}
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
	byDefault := func(r *Removal) { r.Next.Preserve = stored.Preserve{Scaled: true} }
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
		"a new ID":             {sample{}, func(r *Removal) { r.Next.Key.ID = "new" }, false},
		"an unknown ID":        {sample{}, func(r *Removal) { r.Next.Key.ID = "" }, false},
	} {
		removal := Removal{Prior: c.live.applied(Settings{Purge: true}), Next: &record.Replacement{}}
		removal.Next.Key, removal.Next.Preserve = removal.Key, stored.Preserve{Counts: true}
		c.adjust(&removal)
		if got := removal.defersPurge(removal.asPredecessor(found(&c.live))); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestPassOn_GoesToTheirOwnRegion(t *testing.T) {
	in := func(region string) stored.Key { return stored.Key{ID: "api", Namespace: "default", Region: region} }
	for name, c := range map[string]struct {
		next  record.NextJob
		taker stored.Key
		want  int
	}{
		"the same region":                {record.NextJob{Key: in("west"), KeyIsFinal: true}, in("west"), 1},
		"another region":                 {record.NextJob{Key: in("west"), KeyIsFinal: true}, in("east"), 0},
		"the agent's, after a named one": {record.NextJob{Key: in("west"), KeyIsFinal: true}, in(""), 0},
		"a named one, after the agent's": {record.NextJob{Key: in(""), KeyIsFinal: true}, in("west"), 0},
		"unknown, and it stays":          {record.NextJob{}, in(""), 1},
		"unknown, and it moves":          {record.NextJob{}, in("east"), 0},
	} {
		var d Deployer
		d.passOn(c.next, Predecessor{Key: in("west")})
		if first, second := d.released.Take(Thing(c.taker)), d.released.Take(Thing(c.taker)); len(first) != c.want || len(second) != 0 {
			t.Errorf("%s: got %d and then %d", name, len(first), len(second))
		}
	}
}
