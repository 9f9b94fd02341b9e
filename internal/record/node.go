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
	// OfNextMachine goes from the plan of a replacement to its delete, which then leaves the node to the create.
	OfNextMachine bool `json:"of_next_machine,omitempty"`
	// Unfinished means that an update has failed, so the state's meta may be ahead of the node's.
	Unfinished bool `json:"unfinished,omitempty"`
}

// Node is the zero value if there is no record.
func (p Private) Node() (OfNode, error) { return read[OfNode](p, nodeKey) }

// SetNode replaces the record.
func (p Private) SetNode(node OfNode) { write(p, nodeKey, node) }

// OfNodeGroup is how a nomad_node_group and its successor find each other. Terraform does not tell either of the other.
type OfNodeGroup struct {
	// Planned goes from the plan of a replacement to its delete. Under create_before_destroy it is lost.
	Planned *GroupSuccessor `json:"planned,omitempty"`
	// Met are the groups that were created in the apply of a delete that did not finish.
	Met []GroupSuccessor `json:"met,omitempty"`
	// Refreshed are the new groups that a refresh has met. They count only if this one is a deposed copy.
	Refreshed []GroupSuccessor `json:"refreshed,omitempty"`

	// New lasts from the create until a refresh shows that no deposed copy is left without this group's filter.
	New bool `json:"new,omitempty"`
	// Guarding forces an update, which Terraform runs before the delete of a deposed copy, and which tells it the filter.
	Guarding bool `json:"guarding,omitempty"`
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
