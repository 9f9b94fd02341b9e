package record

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
}

// Node is the zero value if there is no record.
func (p Private) Node() (OfNode, error) { return read[OfNode](p, nodeKey) }

// SetNode replaces the record.
func (p Private) SetNode(node OfNode) { write(p, nodeKey, node) }

// OfNodeGroup is what is remembered of a nomad_node_group between runs.
type OfNodeGroup struct {
	// Met are the successors that a deposed copy knew of when its delete failed. In the next apply they get no call.
	Met []GroupSuccessor `json:"met,omitempty"`
	// New lasts from the create to the first refresh, and WasNew from there to the next refresh.
	New    bool `json:"new,omitempty"`
	WasNew bool `json:"was_new,omitempty"`
}

// A GroupSuccessor is a group that may be the replacement of another.
type GroupSuccessor struct {
	// Filter is empty if the plan did not know it.
	Filter string `json:"filter,omitempty"`
	Drains bool   `json:"drains,omitempty"`
}

// NodeGroup is the zero value if there is no record.
func (p Private) NodeGroup() (OfNodeGroup, error) { return read[OfNodeGroup](p, nodeGroupKey) }

// SetNodeGroup replaces the record.
func (p Private) SetNodeGroup(group OfNodeGroup) { write(p, nodeGroupKey, group) }
