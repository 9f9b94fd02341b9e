package node

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

var text, unknown = types.StringValue, types.StringUnknown()

func heldAs(s selection, machine types.String) heldNode {
	model := nodeModel{selection: s, Machine: machine, Changes: tfvalue.ListValue(nil), nodeResults: nodeResults{ID: text("abc")}}
	return heldNode{nodeModel: model, record: record.OfNode{Name: "worker"}}
}

func TestReplacedBy(t *testing.T) {
	byName, byID, byFilter := selection{Name: text("worker")}, selection{NodeID: text("abc")}, selection{Filter: text("f")}
	var none types.String
	for name, c := range map[string]struct {
		was, now               selection
		wasMachine, nowMachine types.String
		want                   string
	}{
		"no edit":                   {byName, byName, text("1"), text("1"), ""},
		"a new machine":             {byName, byName, text("1"), text("2"), "machine"},
		"an unknown machine":        {byName, byName, text("1"), unknown, "machine"},
		"machine is added":          {byName, byName, none, text("1"), ""},
		"added, and it is replaced": {byName, byName, none, unknown, "machine"},
		"machine is removed":        {byName, byName, text("1"), none, ""},
		"a new name":                {byName, selection{Name: text("other")}, text("1"), text("1"), "name"},
		"an unknown name":           {byName, selection{Name: unknown}, none, none, "name"},
		"the agent was renamed":     {selection{Name: text("old")}, selection{Name: text("old")}, none, none, ""},
		"and so is the argument":    {selection{Name: text("old")}, byName, none, none, ""},
		"its name for its ID":       {byID, byName, none, none, ""},
		"its ID for its name":       {byName, selection{NodeID: text("ABC")}, none, none, ""},
		"another ID":                {byID, selection{NodeID: text("def")}, none, none, "node_id"},
		"a filter for its name":     {byName, byFilter, none, none, ""},
		"another filter":            {byFilter, selection{Filter: text("g")}, none, none, "filter"},
		"that on the same machine":  {byFilter, selection{Filter: text("g")}, text("1"), text("1"), ""},
		"an unknown filter":         {byFilter, selection{Filter: unknown}, text("1"), text("1"), "filter"},
	} {
		if got := heldAs(c.was, c.wasMachine).replacedBy(nodeModel{selection: c.now, Machine: c.nowMachine}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestIsOfNextMachine(t *testing.T) {
	byName := selection{Name: text("worker")}
	lost, foundAgain := record.OfNode{Unmarked: true}, record.OfNode{Unmarked: true, FoundAgain: true}
	for name, c := range map[string]struct {
		record  record.OfNode
		plan    nodeModel
		noDrain bool
		want    string
	}{
		"marked":                        {plan: nodeModel{selection: byName, Machine: unknown}, want: "false false"},
		"found again, machine is named": {record: foundAgain, plan: nodeModel{selection: byName, Machine: text("2")}, want: "false true"},
		"the same, with nothing to drain": {
			record: foundAgain, plan: nodeModel{selection: byName, Machine: text("2")}, noDrain: true, want: "true false",
		},
		"found again, machine to come": {record: foundAgain, plan: nodeModel{selection: byName, Machine: unknown}, want: "false true"},
		"the mark was removed":         {record: lost, plan: nodeModel{selection: byName, Machine: text("2")}, want: "false true"},
		"nothing to drain": {
			record: lost, plan: nodeModel{selection: byName, Machine: unknown}, noDrain: true, want: "false false",
		},
		"the next has another name": {record: foundAgain, plan: nodeModel{selection: selection{Name: unknown}}, want: "false false"},
	} {
		held := heldAs(byName, text("1"))
		held.record = c.record
		if !c.noDrain {
			held.Drain = types.ObjectValueMust(nil, nil)
		}
		ofNext, err := held.isOfNextMachine(c.plan)
		if got := fmt.Sprint(ofNext, err != nil); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestUpdatedTo(t *testing.T) {
	for name, c := range map[string]struct {
		adjust func(*heldNode)
		edited bool
		// want is the planned ID, and the number of changes.
		want string
	}{
		"no edit":              {func(*heldNode) {}, false, `"abc" 0`},
		"an edit":              {func(*heldNode) {}, true, `"abc" 0`},
		"down":                 {func(h *heldNode) { h.record.Down = true }, false, `"abc" 0`},
		"an edit while down":   {func(h *heldNode) { h.record.Down = true }, true, "<unknown> 0"},
		"gone":                 {func(h *heldNode) { h.record.Missing = true }, false, "<unknown> 1"},
		"found again":          {func(h *heldNode) { h.record.Unmarked = true }, false, `"abc" 1`},
		"unfinished":           {func(h *heldNode) { h.record.Unfinished = true }, false, `"abc" 1`},
		"an outage":            {func(h *heldNode) { h.sight = phase.Unreachable }, false, `"abc" 1`},
		"an edit in an outage": {func(h *heldNode) { h.sight = phase.Unreachable }, true, `"abc" <unknown>`},
		"an unknown endpoint":  {func(h *heldNode) { h.sight = phase.Unknown }, false, "<unknown> 1"},
		"again, with no refresh": {
			func(h *heldNode) { h.record.Unfinished, h.Changes = true, tfvalue.ListValue([]string{"x"}) }, false, `"abc" <unknown>`,
		},
	} {
		held := heldAs(selection{Name: text("worker")}, text("1"))
		c.adjust(&held)
		planned := held.updatedTo(held.nodeModel, c.edited)
		changes := fmt.Sprint(len(planned.Changes.Elements()))
		if planned.Changes.IsUnknown() {
			changes = planned.Changes.String()
		}
		if got := planned.ID.String() + " " + changes; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
