package record

import (
	"cmp"
	"fmt"
	"testing"
)

func TestNoteCluster_TellsACollectedJobFromAnotherCluster(t *testing.T) {
	signs := func(index uint64, keys ...string) ClusterSigns { return ClusterSigns{Index: index, Keys: keys} }
	keyFrom := func(index uint64) ClusterSigns { return ClusterSigns{Index: 60, Keys: []string{"x"}, OldestKey: index} }
	for name, c := range map[string]struct {
		now                  ClusterSigns
		present, newEndpoint bool
		before, want         Site
		remembered           string
	}{
		"collected":                      {now: signs(60, "a"), remembered: "60 [a]"},
		"a lower index":                  {now: signs(3, "x"), want: OtherCluster},
		"a lower index, and no keys":     {now: signs(3), want: OtherCluster},
		"a snapshot that was restored":   {now: signs(3, "a"), remembered: "3 [a]"},
		"rotated keys":                   {now: keyFrom(55), remembered: "60 [x]"},
		"keys that cannot be read":       {now: signs(60)},
		"an old key that was never seen": {now: keyFrom(8), want: OtherCluster},
		"rotated keys at a new endpoint": {now: keyFrom(55), newEndpoint: true, want: UnknownCluster},
		"keys of unknown age there":      {now: signs(60, "x"), newEndpoint: true, want: UnknownCluster},
		"no keys there":                  {now: signs(60), newEndpoint: true, want: UnknownCluster},
		"a known key there":              {now: signs(60, "b", "x"), newEndpoint: true, remembered: "60 [b x]"},
		"a doubt at the next refresh":    {now: signs(60, "x"), before: UnknownCluster, want: UnknownCluster},
		"a new cluster that caught up":   {now: signs(60, "x"), newEndpoint: true, before: OtherCluster, want: OtherCluster},
		"back at the old one":            {now: signs(60, "a"), before: OtherCluster, remembered: "60 [a]"},
		"a new cluster that has the job": {now: signs(3, "x"), present: true, remembered: "3 [x]"},
	} {
		job := OfJob{Cluster: signs(50, "a", "b"), Run: Run{Site: c.before}}
		job.NoteCluster(c.now, !c.present, c.newEndpoint)
		if got := fmt.Sprint(job.Cluster.Index, job.Cluster.Keys); job.Run.Site != c.want || got != cmp.Or(c.remembered, "50 [a b]") {
			t.Errorf("%s: got %q and %s", name, job.Run.Site, got)
		}
	}
}
