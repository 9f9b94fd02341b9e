package drain

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func group(filter string, since int64, nodeIDs ...string) Group {
	g := Group{Holder: ledger.Holder{ID: filter, Created: true, Since: since}, Filter: filter, Drains: true}
	for _, id := range nodeIDs {
		g.Nodes = append(g.Nodes, roster.Node{ID: id})
	}
	return g
}

func deposedSuccessors(t *testing.T, apply *Groups, deposed Group) string {
	t.Helper()
	if err := apply.PlanRemoval(deposed, true); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(apply.SuccessorsOf(deposed, true))
}

func TestGroups_ADeposedCopyLearnsOfItsSuccessorInEitherOrder(t *testing.T) {
	for _, deposedFirst := range []bool{true, false} {
		deposed, successor := group("blue", 1, "a", "shared"), group("green", 2, "shared")
		successor.Record.New = true
		var plan, apply Groups
		if deposedFirst {
			deposed.Record = plan.Refreshed(deposed)
		}
		successor.Record = plan.Refreshed(successor)
		if !deposedFirst {
			deposed.Record = plan.Refreshed(deposed)
		}
		if successor.Record.Guarding {
			apply.Updated(successor)
		}
		if got := deposedSuccessors(t, &apply, deposed); got != "[{green true}]" {
			t.Errorf("deposed first is %t: got %s", deposedFirst, got)
		}
	}
}

func TestGroups_OnlyAnOverlapWithAGroupThatMayGoForcesAnUpdate(t *testing.T) {
	for name, c := range map[string]struct {
		adjust func(all *Groups, older, newer *Group)
		want   bool
	}{
		"an overlap":         {func(*Groups, *Group, *Group) {}, true},
		"none":               {func(_ *Groups, older, _ *Group) { older.Nodes = nil }, false},
		"none that was seen": {func(_ *Groups, older, _ *Group) { older.Nodes, older.Blind = nil, true }, true},
		"it drains nothing":  {func(_ *Groups, older, _ *Group) { older.Drains = false }, false},
		"it stays":           {func(all *Groups, older, _ *Group) { _ = all.PlanKeep(*older, true) }, false},
		"it knows the filter": {
			func(_ *Groups, older, newer *Group) { older.Record.Met = withSuccessors(nil, newer.AsSuccessor()) }, false,
		},
		"settled long ago": {func(_ *Groups, _, newer *Group) { newer.Record.New = false }, false},
	} {
		var all Groups
		older, newer := group("blue", 1, "shared"), group("green", 2, "shared")
		newer.Record.New = true
		c.adjust(&all, &older, &newer)
		all.Refreshed(older)
		if got := all.Refreshed(newer); got.Guarding != c.want || got.New != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestGroups_SparesNoBystandersNodes(t *testing.T) {
	blue, green, waiter := group("blue", 1), group("green", 3), group("all", 2)
	waiter.Drains = false
	blue.Record.Refreshed = []record.GroupSuccessor{{Filter: "unrelated", Drains: true}}
	var removal, rotation Groups
	if got := removal.SuccessorsOf(blue, true); len(got) > 0 {
		t.Errorf("a plain destroy spares %v", got)
	}
	rotation.Created(waiter)
	rotation.Created(green)
	if got := deposedSuccessors(t, &rotation, blue); got != "[{green true}]" {
		t.Errorf("a rotation spares %s", got)
	}
}
