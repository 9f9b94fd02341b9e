package overlay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

const (
	wildcard = "*"
	// maxWork bounds the bytes that overlays add and the items that they are compared with, since each "*" multiplies both.
	maxWork = 32 << 20
)

// A merger is one call of Apply.
type merger struct{ work int }

// A place says what is known of the body that is merged into.
type place struct {
	known spec.BlockNames
	// inConfig means that a name may be a block or an attribute, as a driver takes both.
	inConfig bool
	// iterators are those of the jobspec's dynamic blocks around it.
	iterators []string
}

// driverBlocks are those in the config of Nomad's own drivers.
var driverBlocks = func() spec.BlockNames {
	blocks := map[string]spec.BlockNames{"mount": {Repeats: true}, "mounts": {Repeats: true}, "devices": {Repeats: true}}
	for _, name := range []string{"auth", "healthchecks", "labels", "port_map", "storage_opt", "sysctl", "ulimit"} {
		blocks[name] = spec.BlockNames{}
	}
	blocks["logging"] = spec.BlockNames{Blocks: map[string]spec.BlockNames{"config": {}}}
	return spec.BlockNames{Blocks: blocks}
}()

func (p place) inside(name string) place {
	if name == "config" && !p.inConfig {
		return place{known: driverBlocks, inConfig: true, iterators: p.iterators}
	}
	p.known = p.known.Blocks[name]
	return p
}

// runtimeNames begin what Nomad interpolates on a node.
var runtimeNames = []string{"attr", "device", "env", "meta", "node", "secret"}

func (m *merger) body(target, overlay *body, at place) error {
	for _, it := range overlay.items {
		if err := m.item(target, it, at); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) spend(work int) error {
	m.work += work
	if m.work > maxWork {
		return errors.New(`the overlays make the jobspec too large; use fewer of them, or fewer "*"`)
	}
	return nil
}

func (m *merger) item(target *body, it *item, at place) error {
	if err := m.spend(len(it.head) + len(it.value) + len(target.items)); err != nil {
		return err
	}
	for _, name := range it.refersTo() {
		if slices.Contains(at.iterators, name) && slices.Contains(runtimeNames, name) {
			return spec.ErrorAt(it.where,
				"in the jobspec, %q is the iterator of a dynamic block around this place; give that another name", name)
		}
	}
	switch {
	case it.isDynamic():
		return m.dynamic(target, it, at)
	case at.known.Blocks[it.name].Keys:
		return m.keys(target, it, at)
	case it.body != nil:
		return m.block(target, it, at)
	}
	if _, isBlock := at.known.Blocks[it.name]; isBlock && !at.inConfig {
		return spec.ErrorAt(it.where, "%q is a block; write it without the equals sign", it.name)
	}
	for _, block := range slices.Concat(target.blocks(it.name), target.dynamics(it.name)) {
		target.remove(block)
	}
	setAttribute(target, it, it.value)
	return nil
}

func setAttribute(target *body, like *item, value string) {
	if own := target.attribute(like.name); own != nil {
		target.set(own, value)
		own.expression = like.expression
		return
	}
	target.add(&item{name: like.name, head: like.head, value: value, where: like.where, expression: like.expression, added: true})
}

// matches reports whether an overlay's block is for a block of its type.
func matches(overlay, block *item) bool {
	return slices.EqualFunc(overlay.labels, block.labels, func(wanted, label string) bool {
		return wanted == wildcard && !block.added || wanted == label
	})
}

func (m *merger) block(target *body, overlay *item, at place) error {
	if own := target.attribute(overlay.name); own != nil {
		return conflict(overlay, own, "has %q as an attribute; write it so in the overlay too, which replaces it", overlay.name)
	}
	if slices.Contains(overlay.labels, wildcard) {
		return m.each(target, overlay, at)
	}
	into, err := counterparts(target, overlay, at)
	if err != nil {
		return err
	}
	if len(into) == 0 {
		into = append(into, target.addBlock(overlay))
	}
	for _, block := range into {
		if err := m.body(block.body, overlay.body, at.inside(overlay.name)); err != nil {
			return err
		}
	}
	return nil
}

// each merges into all blocks of the type that the jobspec itself has, and into the content of those that it makes.
func (m *merger) each(target *body, overlay *item, at place) error {
	for _, block := range slices.Concat(target.blocks(overlay.name), target.dynamics(overlay.name)) {
		inner, into := at.inside(overlay.name), block.body
		switch contents := block.body.blocks("content"); {
		case block.added, !block.isDynamic() && !matches(overlay, block):
			continue
		case block.isDynamic() && (len(contents) != 1 || len(overlay.labels) != 1):
			return madeByDynamic(overlay, block)
		case block.isDynamic():
			inner.iterators, into = append(slices.Clone(at.iterators), iteratorOf(block)), contents[0].body
		}
		if err := m.body(into, overlay.body, inner); err != nil {
			return err
		}
	}
	return nil
}

func iteratorOf(dynamic *item) string {
	if named := dynamic.body.attribute("iterator"); named != nil && len(named.refersTo()) == 1 {
		return named.refersTo()[0]
	}
	return dynamic.labels[0]
}

// counterparts are the blocks that one without a wildcard merges into. If there is none, it is added.
func counterparts(target *body, overlay *item, at place) ([]*item, error) {
	found := target.all(func(it *item) bool { return it.body != nil && it.name == overlay.name && matches(overlay, it) })
	shape, isKnown := at.known.Blocks[overlay.name]
	dynamics := target.dynamics(overlay.name)
	switch {
	case len(overlay.labels) > 0 && (len(found) > 0 || standsAlone(overlay)):
		return found, nil
	case overlay.name == "identity" && shape.Repeats && isDefaultIdentity(overlay):
		// Of two without a name, Nomad would keep only the last.
		found = slices.DeleteFunc(found, func(identity *item) bool { return !isDefaultIdentity(identity) })
	case len(overlay.labels) == 0 && repeats(overlay.name, shape):
		return nil, nil
	case len(overlay.labels) == 0 && !isKnown:
		// Within one overlay, the blocks stand as they were written.
		found = slices.DeleteFunc(found, func(it *item) bool { return it.where.Filename == overlay.where.Filename })
		if len(found) > 0 {
			return nil, conflict(overlay, found[0], "has a %q block too, and the provider cannot tell whether there may be two; "+
				"edit it there", overlay.name)
		}
	}
	if len(dynamics) > 0 {
		return nil, madeByDynamic(overlay, dynamics[0])
	}
	return found, nil
}

// repeats is false of network: the API has a list of them, but Nomad takes only one.
func repeats(name string, shape spec.BlockNames) bool { return shape.Repeats && name != "network" }

func isDefaultIdentity(identity *item) bool {
	name := identity.body.attribute("name")
	return name == nil || strings.TrimSpace(name.value) == `"default"`
}

// standsAlone is true of a block that is whole by itself. If a dynamic block makes one of its name too, Nomad refuses the job.
func standsAlone(block *item) bool {
	switch block.name {
	case "task":
		return block.body.attribute("driver") != nil
	case "group":
		return slices.ContainsFunc(block.body.blocks("task"), standsAlone)
	}
	return block.name == "port"
}

// dynamic adds an overlay's own dynamic block, unless what that makes may have to merge.
func (m *merger) dynamic(target *body, overlay *item, at place) error {
	name := overlay.labels[0]
	others := target.all(func(it *item) bool { return it.name == name || it.isDynamic() && it.labels[0] == name })
	if len(others) > 0 && (!repeats(name, at.known.Blocks[name]) || name == "volume") {
		return conflict(overlay, others[0], "has %q already, and what a dynamic block makes cannot be merged; write the block out", name)
	}
	if block := wildcardIn(overlay.body); block != nil {
		return spec.ErrorAt(block.where,
			`"*" stands for blocks of the jobspec, and an overlay's dynamic block makes only new ones; name it`)
	}
	inner := overlay.body.text()
	m.work += len(inner)
	target.addBlock(overlay).body.tail = inner
	return nil
}

func wildcardIn(b *body) *item {
	for _, it := range b.all(func(it *item) bool { return it.body != nil }) {
		if slices.Contains(it.labels, wildcard) {
			return it
		}
		if inner := wildcardIn(it.body); inner != nil {
			return inner
		}
	}
	return nil
}

func conflict(overlay, own *item, format string, args ...any) error {
	return spec.ErrorAt(overlay.where, "line %d of %s %s", own.where.Start.Line, cmp.Or(own.where.Filename, "the jobspec"), fmt.Sprintf(format, args...))
}

func madeByDynamic(overlay, dynamic *item) error {
	cure := "edit its content there"
	if len(overlay.labels) == 1 && overlay.labels[0] != wildcard {
		cure = `write "*" for all that it makes, or ` + cure
	}
	return conflict(overlay, dynamic,
		"makes %q blocks with dynamic, so only Nomad knows whether this one is among them; %s", overlay.name, cure)
}
