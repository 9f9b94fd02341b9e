package record

import (
	"fmt"
	"testing"
)

func TestNoteCluster_TellsACollectedJobFromAnotherCluster(t *testing.T) {
	signs := func(index uint64, keys ...string) ClusterSigns { return ClusterSigns{index, keys} }
	last := signs(50, "a", "b")
	for name, c := range map[string]struct {
		now                       ClusterSigns
		present, suspect, already bool
		want                      string
	}{
		"collected":                      {now: signs(60, "a"), want: "false {60 [a]}"},
		"a lower index":                  {now: signs(3, "x"), want: "true {50 [a b]}"},
		"a lower index, and no keys":     {now: signs(3), want: "true {50 [a b]}"},
		"a snapshot that was restored":   {now: signs(3, "a"), want: "false {3 [a]}"},
		"rotated keys":                   {now: signs(60, "x"), want: "false {60 [x]}"},
		"new keys at a new endpoint":     {now: signs(60, "x"), suspect: true, want: "true {50 [a b]}"},
		"an old key at a new endpoint":   {now: signs(60, "b", "x"), suspect: true, want: "false {60 [b x]}"},
		"no keys at a new endpoint":      {now: signs(60), suspect: true, want: "false {60 [a b]}"},
		"a new cluster that caught up":   {now: signs(60, "x"), already: true, want: "true {50 [a b]}"},
		"back at the old one":            {now: signs(60, "a"), already: true, want: "false {60 [a]}"},
		"a new cluster that has the job": {now: signs(3, "x"), present: true, want: "false {3 [x]}"},
	} {
		remembered := OfJob{Cluster: last, Elsewhere: c.already}
		remembered.NoteCluster(c.now, !c.present, c.suspect)
		if fmt.Sprint(remembered.Elsewhere, remembered.Cluster) != c.want {
			t.Errorf("%s: got %t %v, want %s", name, remembered.Elsewhere, remembered.Cluster, c.want)
		}
	}
}
