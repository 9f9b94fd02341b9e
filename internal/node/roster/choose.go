package roster

import (
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A Search is for the one node of a resource.
type Search struct {
	Selector
	// Marks are those that the node may carry. With any other it is managed by another resource, such as the one that this replaces.
	Marks []string
}

// Accepts reports whether a node with this mark is free. One that is named by its ID cannot be mistaken.
func (s Search) Accepts(mark string) bool {
	return mark == "" || s.ID != "" || slices.Contains(s.Marks, mark)
}

// A candidate is a selected node, with what its client has said.
type candidate struct {
	Node
	mark string
	// silent means that the client did not answer. A dead machine looks ready for up to five minutes.
	silent bool
}

const heldByAnother = "managed by another resource, such as the one that this replaces"

// objection is empty for a node that counts.
func (s Search) objection(c candidate) string {
	switch {
	case c.Status != api.NodeStatusReady:
		return c.Status
	case c.silent:
		return "listed as ready, but its client does not answer"
	case !s.Accepts(c.mark):
		return heldByAnother
	}
	return ""
}

// choose gives nil while no node counts.
func (s Search) choose(candidates []candidate) (*Node, error) {
	var counting Nodes
	for _, c := range candidates {
		if s.objection(c) == "" {
			counting = append(counting, c.Node)
		}
	}
	switch len(counting) {
	case 0:
		return nil, nil
	case 1:
		return &counting[0], nil
	}
	return nil, Ambiguous(s.Selector, counting)
}

// Ambiguous is the error for a selector that has to mean one node.
func Ambiguous(s Selector, nodes Nodes) *notice.Notice {
	return notice.New("Several nodes match", "%d nodes have %s: %s. Nothing was changed. "+
		"Select one by node_id, or by a filter that only it matches.", len(nodes), s, nodes)
}
