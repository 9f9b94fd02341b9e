package overlay

import (
	"strconv"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// keys merges a block of the user's own names, such as meta. Either side may be an attribute, and then any expression.
func (m *merger) keys(target *body, overlay *item, at place) error {
	own, blocks := target.attribute(overlay.name), target.blocks(overlay.name)
	if dynamics := target.dynamics(overlay.name); len(dynamics) > 0 {
		return madeByDynamic(overlay, dynamics[0])
	}
	if own == nil && overlay.body != nil {
		return m.block(target, overlay, at)
	}
	var parts []string
	for _, side := range append(blocks, own, overlay) {
		if side == nil {
			continue
		}
		part, err := asMap(side)
		if err != nil {
			return err
		}
		parts = append(parts, part)
		m.work += len(part)
	}
	for _, block := range blocks {
		target.remove(block)
	}
	value := parts[0]
	if len(parts) > 1 {
		value = "merge(" + strings.Join(parts, ", ") + ")"
	}
	setAttribute(target, &item{name: overlay.name, head: overlay.name + " =", where: overlay.where}, " "+value)
	return nil
}

// asMap gives an attribute's expression, or one for a block's attributes.
func asMap(it *item) (string, error) {
	if it.body == nil {
		return strings.TrimLeft(it.value, " \t"), nil
	}
	entries := body{tail: it.body.tail}
	for _, entry := range it.body.items {
		if entry.body != nil {
			return "", spec.ErrorAt(entry.where, "%q holds attributes, and no block such as %q", it.name, entry.name)
		}
		// In a map, a bare "for" would begin a loop.
		entries.items = append(entries.items, &item{lead: entry.lead, head: strconv.Quote(entry.name) + " =", value: entry.value})
	}
	return "{" + entries.text() + "}", nil
}
