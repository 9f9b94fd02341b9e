package diff

import (
	"fmt"
	"strconv"
	"strings"
)

// Visibility says which values a plan may show.
type Visibility int

// A provider cannot see what is sensitive, so by default only images and Nomad's own numbers, switches and durations are public.
const (
	NoValues Visibility = iota
	PublicValues
	AllValues
)

// shows is false of a value that a memo has left out.
func (v Visibility) shows(n *node) bool {
	return n.Kind == leaf && (v == AllValues && (n.Text != "" || n.is("")) || v >= PublicValues && n.Public)
}

func pathText(path []pathStep) string {
	parts := make([]string, len(path))
	for i, s := range path {
		parts[i] = s.name
		if s.key != "" {
			parts[i] += "[" + s.key + "]"
		}
	}
	return strings.Join(parts, ".")
}

func (c fieldChange) text(values Visibility) string {
	if c.outside {
		return fmt.Sprintf("%s: %s outside Terraform, which is undone", pathText(c.path), c.verb)
	}
	hides := func(n *node) bool { return n != nil && !values.shows(n) }
	if c.verb == reordered || c.verb == uncertain || hides(c.before) || hides(c.after) {
		return fmt.Sprintf("%s: %s", pathText(c.path), c.verb)
	}
	before, after := "(unset)", "(unset)"
	switch {
	case c.before == nil:
		after = oneLine(c.after.Text)
	case c.after == nil:
		before = oneLine(c.before.Text)
	default:
		before, after = differingLines(c.before.Text, c.after.Text)
	}
	return fmt.Sprintf("%s: %s -> %s", pathText(c.path), before, after)
}

// differingLines leaves out the lines that both texts begin and end with.
func differingLines(before, after string) (string, string) {
	a, b := strings.Split(before, "\n"), strings.Split(after, "\n")
	var head, tail string
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		a, b, head = a[1:], b[1:], "… "
	}
	for len(a) > 1 && len(b) > 1 && a[len(a)-1] == b[len(b)-1] {
		a, b, tail = a[:len(a)-1], b[:len(b)-1], " …"
	}
	return head + oneLine(strings.Join(a, "\n")) + tail, head + oneLine(strings.Join(b, "\n")) + tail
}

func oneLine(text string) string {
	if text == "" || strings.ContainsAny(text, "\r\n") || strings.TrimSpace(text) != text {
		return strconv.Quote(text)
	}
	return text
}
