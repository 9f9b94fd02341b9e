package node

import (
	"fmt"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// of is an event of the group with that filter. The name says what its drain block is like.
func of(kind eventKind, name string) event {
	e := event{kind: kind, isGroup: true, holder: ledger.Holder{ID: name}, mayBeSuccessor: name == "new"}
	e.Filter, e.Drains = name, name != "waiter"
	if e.Drains {
		e.Drain = &drain.Settings{Deadline: time.Minute, Proceed: name == "bold"}
	}
	return e
}

func TestSuccession(t *testing.T) {
	edited, dropped := of(updated, "green"), of(updated, "green")
	edited.Drain.Proceed, dropped.Drains, dropped.Drain, dropped.dropsDrain = true, false, nil, true
	met := []record.NodeSuccessor{of(created, "green").NodeSuccessor}
	for name, c := range map[string]struct {
		next    *record.Successor
		met     []record.NodeSuccessor
		events  []event
		deposed bool
		// want has the successors, the settings, and whether a pool may be emptied.
		want string
	}{
		"a plain destroy":           {events: []event{of(updated, "new")}, want: "[] own true"},
		"beside a create":           {events: []event{of(created, "bold")}, want: "[bold] own false"},
		"destroyed first":           {next: &record.Successor{Node: met[0]}, events: []event{of(created, "bold")}, want: "[green] careful false"},
		"created first":             {events: []event{of(updated, "new"), of(created, "bold")}, deposed: true, want: "[bold] proceeds false"},
		"one of two":                {events: []event{of(created, "bold"), of(created, "green")}, deposed: true, want: "[bold green] careful false"},
		"beside a group that waits": {events: []event{of(created, "waiter"), of(created, "bold")}, deposed: true, want: "[bold] proceeds false"},
		"without a block":           {events: []event{of(created, "waiter")}, deposed: true, want: "[waiter] own false"},
		"after a failed drain":      {met: met, events: []event{of(updated, "bold")}, deposed: true, want: "[green] careful false"},
		"that, and an edit":         {met: met, events: []event{edited}, deposed: true, want: "[green] proceeds false"},
		"that, and no block":        {met: met, events: []event{dropped}, deposed: true, want: "[green] none false"},
		"that, and a third group": {
			met: met, events: []event{of(created, "bold"), of(removed, "green")}, deposed: true, want: "[bold] proceeds false",
		},
		"that, and a destroy":       {met: met, events: []event{of(removed, "green")}, deposed: true, want: "[] own true"},
		"after an apply that ended": {events: []event{of(updated, "new")}, deposed: true, want: "[new] careful false"},
		"that, with no word":        {deposed: true, want: "[] own false"},
		"among many applies":        {events: []event{of(created, "older"), of(created, "blue"), of(created, "green")}, want: "[green] own false"},
	} {
		old, own := predecessor{event: of(removed, "blue"), next: c.next, met: c.met}, &drain.Settings{}
		old.isDeposed = c.deposed
		var successors []string
		for _, next := range old.successors(c.events) {
			successors = append(successors, next.Filter)
		}
		chosen := "careful"
		switch settings := old.settings(own, c.events); {
		case settings == nil:
			chosen = "none"
		case settings == own:
			chosen = "own"
		case settings.Proceed:
			chosen = "proceeds"
		}
		if got := fmt.Sprint(successors, " ", chosen, " ", old.emptying(c.events, true) == drain.Empties); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSuccessorOfANodeIsTheClosest(t *testing.T) {
	node := func(name, pool string) event {
		return event{NodeSuccessor: record.NodeSuccessor{Name: name, Pool: pool, NodeID: name + "@" + pool}, holder: ledger.Holder{ID: name + pool}}
	}
	old := predecessor{event: node("web-1", "web")}
	old.holder.ID, old.isDeposed = "old", true
	for want, events := range map[string][]event{
		"web-1@gpu": {node("web-2", "web"), node("web-1", "gpu")},
		"web-2@web": {node("db-1", "db"), node("web-2", "web")},
		"db-1@db":   {node("db-1", "db"), of(created, "green")},
	} {
		if got := old.successors(events); len(got) != 1 || got[0].NodeID != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
