package deploy

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestFallsBetween(t *testing.T) {
	before := stored.Sizes{Counts: stored.Counts{"scaled": 5, "plain": 4}, Scalable: []string{"scaled"}}
	carried := stored.Preserve{Scaled: true, Kept: []string{"new"}, Renamed: stored.Rename{From: "scaled", To: "new"}}
	for name, c := range map[string]struct {
		after    stored.Counts
		preserve stored.Preserve
		want     string
	}{
		"nothing falls":                   {after: stored.Counts{"scaled": 5, "plain": 9}},
		"a group that stays":              {after: stored.Counts{"scaled": 5, "plain": 1}, want: "plain 4 -> 1"},
		"a group that is only removed":    {after: stored.Counts{"plain": 4}},
		"a renamed group without scaling": {after: stored.Counts{"scaled": 5, "new": 1}},
		"a split":                         {after: stored.Counts{"plain": 4, "a": 3, "b": 2}, want: "scaled 5 -> 2 in b"},
		"a rename that carries":           {after: stored.Counts{"plain": 4, "new": 5, "other": 1}, preserve: carried},
		"a rename with new bounds":        {after: stored.Counts{"plain": 4, "new": 3}, preserve: carried, want: "scaled 5 -> 3 in new, meant"},
	} {
		var got string
		for _, f := range fallsBetween(stored.Key{}, before, stored.Sizes{Counts: c.after, Preserve: c.preserve}) {
			got += fmt.Sprintf("%s %d -> %d", f.group, f.from, f.to)
			if f.successor != "" {
				got += " in " + f.successor
			}
			if f.meant {
				got += ", meant"
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
