package deploy

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestCountNotice(t *testing.T) {
	const lowers = "This plan lowers a scaled count"
	always, byDefault := stored.Preserve{Counts: true}, stored.Preserve{Scaled: true}
	for name, c := range map[string]struct {
		// The group was deployed with a count of 2 and a scaling block, and runs at 7.
		asked    sample
		preserve stored.Preserve
		// unstated means that the jobspec gives no count.
		unstated bool
		prior    func(*Prior)
		want     string
	}{
		"preserved":            {asked: sample{count: 2, most: 9}, preserve: always},
		"preserved by default": {asked: sample{count: 2, most: 9}, preserve: byDefault},
		"above the new max": {
			asked: sample{count: 2, most: 5}, preserve: always, want: "A preserved count is outside the new scaling bounds",
		},
		"an edit that is ignored":   {asked: sample{count: 3, most: 9}, preserve: always, want: "The edit of count has no effect"},
		"an edit to the live count": {asked: sample{count: 7, most: 9}, preserve: always},
		"a count that is removed":   {asked: sample{most: 9}, unstated: true, preserve: always},
		"an edit, by default":       {asked: sample{count: 3, most: 9}, preserve: byDefault},
		"after an import": {
			asked: sample{count: 3, most: 9}, preserve: byDefault, prior: func(p *Prior) { p.Record.Imported = true },
			want: "The jobspec's count has no effect",
		},
		"not preserved":        {asked: sample{count: 2, most: 9}, want: lowers},
		"not preserved, rises": {asked: sample{count: 8, most: 9}},
		"an exception": {
			asked: sample{count: 2, most: 9}, preserve: stored.Preserve{Counts: true, Except: []string{"g"}}, want: lowers,
		},
		"the block is removed": {asked: sample{count: 2}, preserve: byDefault, want: lowers},
		"never had a block":    {asked: sample{count: 2}, prior: func(p *Prior) { p.Record.Seen.Scalable = nil }},
		"a new group":          {asked: sample{count: 2, most: 9}, prior: func(p *Prior) { p.Record.Seen.Counts = nil }},
	} {
		settings := Settings{Preserve: c.preserve}
		prior := sample{count: 2, most: 9}.applied(settings)
		runsAt7(&prior)
		if c.prior != nil {
			c.prior(&prior)
		}
		stated := stored.StatedCounts{}
		if c.unstated {
			stated["g"] = nil
		} else if c.asked.most > 0 {
			stated["g"] = &c.asked.count
		}
		change := c.asked.change(stated.KeptBy(c.preserve, prior.Record.LastWritten()))
		change.Carried = prior.Record.CarriedCounts()
		if got := summaries(inputsWith(settings, &prior).countNotices(*change, stated)...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
