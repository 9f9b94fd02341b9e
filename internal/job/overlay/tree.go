package overlay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const indentStep = "  "

// An item is an attribute or a block. Its parts add up to its text, so what is not edited stays as it was, byte for byte.
type item struct {
	// lead is the comments and the white space before it.
	lead   string
	name   string
	labels []string
	// head is the text up to the value, or up to and with the opening brace.
	head string
	// An attribute has a value, and a block a body.
	value string
	body  *body

	where hcl.Range
	// expression is an attribute's, as it was parsed.
	expression hcl.Expression
	// added is true of what an overlay has put there.
	added bool
}

// A body is a file, or what stands between a block's braces.
type body struct {
	items []*item
	// tail is the comments and the white space after the last item.
	tail string
	// indent is that of the closing brace.
	indent string
	isFile bool
}

// bodyOf takes the offsets at which the body begins and ends in the text.
func bodyOf(text string, parsed *hclsyntax.Body, from, to int) *body {
	nodes := make([]hclsyntax.Node, 0, len(parsed.Attributes)+len(parsed.Blocks))
	for attribute := range maps.Values(parsed.Attributes) {
		nodes = append(nodes, attribute)
	}
	for _, block := range parsed.Blocks {
		nodes = append(nodes, block)
	}
	slices.SortFunc(nodes, func(a, b hclsyntax.Node) int { return cmp.Compare(a.Range().Start.Byte, b.Range().Start.Byte) })

	b := &body{items: make([]*item, 0, len(nodes))}
	for _, node := range nodes {
		it := itemOf(text, node)
		it.lead, from = text[from:node.Range().Start.Byte], node.Range().End.Byte
		b.items = append(b.items, it)
	}
	b.tail = text[from:to]
	return b
}

func itemOf(text string, node hclsyntax.Node) *item {
	it, start := &item{where: node.Range()}, node.Range().Start.Byte
	switch node := node.(type) {
	case *hclsyntax.Attribute:
		it.name, it.head = node.Name, text[start:node.EqualsRange.End.Byte]
		it.value = text[node.EqualsRange.End.Byte:node.SrcRange.End.Byte]
		it.expression = node.Expr
	case *hclsyntax.Block:
		it.name, it.labels, it.head = node.Type, node.Labels, text[start:node.OpenBraceRange.End.Byte]
		it.body = bodyOf(text, node.Body, node.OpenBraceRange.End.Byte, node.CloseBraceRange.Start.Byte)
		line := text[strings.LastIndex(text[:start], "\n")+1 : start]
		it.body.indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	}
	return it
}

// refersTo gives the first names of an attribute's references.
func (it *item) refersTo() (names []string) {
	if it.expression == nil {
		return nil
	}
	for _, reference := range it.expression.Variables() {
		names = append(names, reference.RootName())
	}
	return names
}

func (b *body) writeTo(out *strings.Builder) {
	for _, it := range b.items {
		out.WriteString(it.lead)
		out.WriteString(it.head)
		out.WriteString(it.value)
		if it.body != nil {
			it.body.writeTo(out)
			out.WriteString("}")
		}
	}
	out.WriteString(b.tail)
}

func (b *body) text() string {
	var out strings.Builder
	b.writeTo(&out)
	return out.String()
}

func (b *body) itemIndent() string {
	if b.isFile {
		return ""
	}
	return b.indent + indentStep
}

// endingLine gives text that ends with a line break, so that it may end in a comment or a heredoc's marker.
func endingLine(text string) string {
	return strings.TrimSuffix(strings.TrimRight(text, " \t"), "\n") + "\n"
}

// spread puts a block of one line onto several, since that form takes only one attribute, and no heredoc.
func (b *body) spread() {
	if b.isFile || strings.HasSuffix(strings.TrimRight(b.tail, " \t"), "\n") {
		return
	}
	if len(b.items) > 0 {
		b.items[0].lead = endingLine(b.items[0].lead) + b.itemIndent()
	}
	b.tail = endingLine(b.tail) + b.indent
}

func (b *body) add(it *item) {
	b.spread()
	it.lead, b.tail = endingLine(b.tail), "\n"+b.indent
	if it.body != nil && len(b.items) > 0 {
		it.lead += "\n"
	}
	it.lead += b.itemIndent()
	b.items = append(b.items, it)
}

// addBlock adds an empty one with the head of the overlay's.
func (b *body) addBlock(like *item) *item {
	block := &item{name: like.name, labels: like.labels, head: like.head, where: like.where, added: true}
	block.body = &body{indent: b.itemIndent()}
	b.add(block)
	return block
}

// set replaces the value of one of the body's attributes.
func (b *body) set(attribute *item, value string) {
	b.spread()
	attribute.value = value
	if strings.Contains(value, "<<") {
		// A comment may follow on the line, which would not let a heredoc end.
		attribute.value = endingLine(value)
	}
}

func (b *body) remove(unwanted *item) {
	b.spread()
	at := slices.Index(b.items, unwanted)
	if at+1 < len(b.items) {
		b.items[at+1].lead = unwanted.lead + b.items[at+1].lead
	} else {
		b.tail = unwanted.lead + b.tail
	}
	b.items = slices.Delete(b.items, at, at+1)
}

func (b *body) all(wanted func(*item) bool) []*item {
	return slices.DeleteFunc(slices.Clone(b.items), func(it *item) bool { return !wanted(it) })
}

// attribute is nil if the body has none of that name.
func (b *body) attribute(name string) *item {
	if at := slices.IndexFunc(b.items, func(it *item) bool { return it.body == nil && it.name == name }); at >= 0 {
		return b.items[at]
	}
	return nil
}

func (b *body) blocks(name string) []*item {
	return b.all(func(it *item) bool { return it.body != nil && it.name == name })
}

// dynamics are the dynamic blocks that make blocks of that name.
func (b *body) dynamics(name string) []*item {
	return b.all(func(it *item) bool { return it.isDynamic() && it.labels[0] == name })
}

func (it *item) isDynamic() bool {
	return it.body != nil && it.name == "dynamic" && len(it.labels) == 1
}
