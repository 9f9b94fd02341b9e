package diff

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Level says which kinds of value a plan may show.
type Level int

// A provider cannot see what is sensitive, so by default only images and Nomad's own numbers, switches and durations are public.
const (
	NoValues Level = iota
	PublicValues
	AllValues
)

// Visibility says which values a plan may show.
type Visibility struct {
	Level Level
	// chosen match the fields whose values are shown at any level.
	chosen stored.Patterns
}

// Choosing shows these fields too, and all within them.
func (v Visibility) Choosing(patterns stored.Patterns) Visibility {
	v.chosen = patterns
	return v
}

// shows is false of a value that a memo has left out.
func (v Visibility) shows(path stored.Path, n *node) bool {
	switch {
	case n.Kind != leaf:
		return false
	case v.Level >= PublicValues && n.Public:
		return true
	}
	return (n.Text != "" || n.is("")) && (v.Level == AllValues || v.chosen.Match(path))
}

// toKeep is a copy of the node at that path for private state. The copy holds only the values that a plan may show.
func (v Visibility) toKeep(path stored.Path, n *node) *node {
	twin := *n
	if !v.shows(path, n) {
		twin.Text, twin.Public = "", false
	}
	twin.Children = make([]*node, len(n.Children))
	for i, child := range n.Children {
		twin.Children[i] = v.toKeep(append(slices.Clone(path), stored.Step{Name: child.Name, Key: child.Label}), child)
	}
	return &twin
}
