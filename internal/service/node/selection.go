package node

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const (
	invalidSelection = "Invalid choice of nodes"
	aboutNodeFilter  = "A [filter expression](https://developer.hashicorp.com/nomad/api-docs#filtering) over the whole node, " +
		"such as `Meta.generation == \"blue\"`. It may not be empty, nor go by eligibility or by drains."
)

// A selection is the arguments that say which nodes are meant. Exactly one is set.
type selection struct {
	Name   types.String `tfsdk:"name"`
	NodeID types.String `tfsdk:"node_id"`
	Filter types.String `tfsdk:"filter"`
}

func checkName(name string) error {
	if name == "" {
		return errors.New(`is empty; set it to the node's name, as "nomad node status" shows it`)
	}
	return nil
}

func checkID(id string) error {
	if !cluster.IsUUID(id) {
		return errors.New(`is not the whole ID of a node; "nomad node status -verbose" shows it`)
	}
	return nil
}

func (s selection) isKnown() bool {
	return !s.Name.IsUnknown() && !s.NodeID.IsUnknown() && !s.Filter.IsUnknown()
}

func (s selection) selector() roster.Selector {
	return roster.Selector{Name: s.Name.ValueString(), ID: s.NodeID.ValueString(), Filter: s.Filter.ValueString()}
}

// check is also for an apply, since Terraform does not validate again all that was unknown in the plan.
func (s selection) check() error {
	set := 0
	for _, argument := range []struct {
		name  string
		value types.String
		rule  func(string) error
	}{{"name", s.Name, checkName}, {"node_id", s.NodeID, checkID}, {"filter", s.Filter, roster.CheckFilter}} {
		if argument.value.IsNull() || argument.value.IsUnknown() {
			continue
		}
		set++
		if err := argument.rule(argument.value.ValueString()); err != nil {
			return notice.New(invalidSelection, "%s %v.", argument.name, err)
		}
	}
	if set > 1 || set == 0 && s.isKnown() {
		return notice.New(invalidSelection, "Set exactly one of name, node_id and filter.")
	}
	return nil
}
