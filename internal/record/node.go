package record

import "time"

// OfNode is what is remembered of a nomad_node between runs.
type OfNode struct {
	// Name is the node's own, whichever argument has selected it.
	Name string `json:"name,omitempty"`
	// Mark is what the resource has last written to the node to show that it holds it. It is empty after an import.
	Mark string `json:"mark,omitempty"`

	// The rest is what the last refresh or apply has found.
	Down     bool `json:"down,omitempty"`
	Missing  bool `json:"missing,omitempty"`
	Unmarked bool `json:"unmarked,omitempty"`
	// FoundAgain means that the unmarked node has another ID than the one that was last applied.
	FoundAgain bool `json:"found_again,omitempty"`
	// Unfinished means that an update has failed, so the state's meta may be ahead of the node's.
	Unfinished bool `json:"unfinished,omitempty"`
	// MayHaveReturnedAs is the node that a deposed copy's successor has taken, and that may be on the old machine.
	MayHaveReturnedAs string `json:"may_have_returned_as,omitempty"`
	OfDrain
}

// Node is the zero value if there is no record.
func (p Private) Node() (OfNode, error) { return read[OfNode](p, nodeKey) }

// SetNode replaces the record.
func (p Private) SetNode(node OfNode) { write(p, nodeKey, node) }

// OfNodeGroup is what is remembered of a nomad_node_group between runs.
type OfNodeGroup struct {
	OfDrain
	// New lasts from the create to the first refresh, and WasNew from there to the next refresh.
	New    bool `json:"new,omitempty"`
	WasNew bool `json:"was_new,omitempty"`
}

// NodeGroup is the zero value if there is no record.
func (p Private) NodeGroup() (OfNodeGroup, error) { return read[OfNodeGroup](p, nodeGroupKey) }

// SetNodeGroup replaces the record.
func (p Private) SetNodeGroup(group OfNodeGroup) { write(p, nodeGroupKey, group) }

// OfDrain is what a node and a group remember of a drain that did not end well.
type OfDrain struct {
	// Met are the successors that a deposed copy knew of when its delete failed. In the next apply they get no call.
	Met []NodeSuccessor `json:"met,omitempty"`
	// Surged names the groups of jobs that the last refresh has found at the count of a surge.
	Surged []string `json:"surged,omitempty"`
}

// A NodeSuccessor is a nomad_node or a nomad_node_group that may be the replacement of another. What a plan did not know is empty.
type NodeSuccessor struct {
	Filter string `json:"filter,omitempty"`
	// These four are empty for a group. Mark is set only by the argument machine.
	Name   string `json:"name,omitempty"`
	NodeID string `json:"node_id,omitempty"`
	Pool   string `json:"pool,omitempty"`
	Mark   string `json:"mark,omitempty"`

	// Drains means that the resource has a drain block, and Drain is that block if it is known.
	Drains bool           `json:"drains,omitempty"`
	Drain  *DrainSettings `json:"drain,omitempty"`
}

// DrainSettings are those of a drain block.
type DrainSettings struct {
	Deadline         time.Duration `json:"deadline"`
	IgnoreSystemJobs bool          `json:"ignore_system_jobs,omitempty"`
	// Proceed goes on although a service finds no place.
	Proceed     bool     `json:"proceed,omitempty"`
	MaxParallel int      `json:"max_parallel"`
	Surge       []string `json:"surge,omitempty"`
	// Timeout bounds the whole wait. It is 0 by default.
	Timeout time.Duration `json:"timeout,omitempty"`
}

// A PlannedDrain is what the plan of a destroy has seen. Like a Successor, it lives in a saved plan and never in state.
type PlannedDrain struct {
	// Away are the IDs of the other nodes of the pools that were down or disconnected.
	Away []string
}

// PlannedDrain is nil unless the plan has seen Nomad.
func (p Private) PlannedDrain() *PlannedDrain {
	planned, _ := read[*PlannedDrain](p, plannedDrainKey) // This very release has written it.
	return planned
}

// SetPlannedDrain is for the plan of a destroy.
func (p Private) SetPlannedDrain(planned PlannedDrain) { write(p, plannedDrainKey, planned) }
