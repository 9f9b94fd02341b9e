package overlay

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// replacedWhole are the blocks of which Nomad takes only the innermost, where it merges others, such as restart, by field.
var replacedWhole = []string{"vault", "consul"}

// A bequest is such a block, or the dynamic block that makes it, as the bodies further in inherit it.
type bequest struct {
	block *item
	// iterators are those of the dynamic blocks in between.
	iterators []string
}

// keepInherited completes each such block that an overlay has added to a group or a task with what that had inherited.
// It runs after all overlays, so that their order within a job does not matter.
func (m *merger) keepInherited(owner *item, in *body, name string, outer bequest) error {
	own := slices.Concat(in.blocks(name), in.dynamics(name))
	if len(own) > 0 {
		// A block that came with its task stands as it was written.
		cameLater := own[0].added && own[0].where.Filename != owner.where.Filename
		if cameLater && outer.block != nil {
			if err := m.inherit(own[0], outer); err != nil {
				return err
			}
		}
		outer = bequest{block: own[0]}
	}
	for _, inner := range slices.Concat(in.blocks("group"), in.blocks("task")) {
		if err := m.keepInherited(inner, inner.body, name, outer); err != nil {
			return err
		}
	}
	for _, inner := range slices.Concat(in.dynamics("group"), in.dynamics("task")) {
		within := bequest{outer.block, append(slices.Clone(outer.iterators), iteratorOf(inner))}
		for _, content := range inner.body.blocks("content") {
			if err := m.keepInherited(inner, content.body, name, within); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *merger) inherit(added *item, outer bequest) error {
	if added.isDynamic() || outer.block.isDynamic() {
		return conflict(added, outer.block, "has a block that this one would replace whole, "+
			"and what a dynamic block makes cannot be merged; write the block out")
	}
	for _, setting := range outer.block.body.items {
		if setting.body != nil || added.body.attribute(setting.name) != nil {
			continue
		}
		for _, name := range setting.refersTo() {
			if slices.Contains(outer.iterators, name) {
				return spec.ErrorAt(setting.where, "%q has to be repeated further in, where %q is the iterator of a dynamic block; "+
					"give that another name", setting.name, name)
			}
		}
		if err := m.spend(len(setting.head) + len(setting.value)); err != nil {
			return err
		}
		setAttribute(added.body, setting, setting.value)
	}
	return nil
}
