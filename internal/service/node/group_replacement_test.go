package node

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestSuccessorsOf(t *testing.T) {
	created := func(filter string) arrival {
		return arrival{GroupSuccessor: record.GroupSuccessor{Filter: filter, Drains: filter != "waiter"}, holder: ledger.Holder{ID: filter}}
	}
	updated := created("updated")
	updated.updated = true
	met := []record.GroupSuccessor{created("met").GroupSuccessor}
	for name, c := range map[string]struct {
		next     *record.Successor
		met      []record.GroupSuccessor
		arrivals []arrival
		deposed  bool
		want     string
	}{
		"a plain destroy":           {arrivals: []arrival{updated}, want: "[]"},
		"destroyed first":           {next: &record.Successor{Group: met[0]}, arrivals: []arrival{created("green")}, want: "[{met true}]"},
		"created first":             {arrivals: []arrival{updated, created("green")}, deposed: true, want: "[{green true}]"},
		"beside a group that waits": {arrivals: []arrival{created("waiter"), created("green")}, deposed: true, want: "[{green true}]"},
		"after a failed drain":      {met: met, arrivals: []arrival{updated}, deposed: true, want: "[{met true}]"},
		"after an apply that ended": {arrivals: []arrival{updated}, deposed: true, want: "[{updated true}]"},
		"among many applies":        {arrivals: []arrival{created("older"), created("blue"), created("green")}, want: "[{green true}]"},
	} {
		group := heldGroup{holder: ledger.Holder{ID: "blue"}, next: c.next, record: record.OfNodeGroup{Met: c.met}}
		if got := fmt.Sprint(successorsOf(group, c.arrivals, c.deposed)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
