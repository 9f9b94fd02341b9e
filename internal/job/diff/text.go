package diff

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// showsValues is false of drift that has no nodes, and so only a name.
func (c fieldChange) showsValues(values Visibility) bool {
	hides := func(n *node) bool { return n != nil && !values.shows(c.path, n) }
	hasNodes := c.before != nil || c.after != nil
	return hasNodes && c.verb != reordered && c.verb != uncertain && !hides(c.before) && !hides(c.after)
}

func (c fieldChange) text(values Visibility) string {
	switch {
	case c.showsValues(values):
	case c.undoesDrift():
		return fmt.Sprintf("%s: %s outside Terraform, which is undone", c.path.String(), c.verb)
	default:
		return fmt.Sprintf("%s: %s", c.path.String(), c.verb)
	}
	before, after := notice.Unset, notice.Unset
	switch {
	case c.before == nil:
		after = notice.OneLine(c.after.Text)
	case c.after == nil:
		before = notice.OneLine(c.before.Text)
	default:
		before, after = differingLines(c.before.Text, c.after.Text)
	}
	if shortBefore, shortAfter := shortDigests(before), shortDigests(after); shortBefore != shortAfter {
		after = shortAfter
		// A value from outside is in no file, so it has to be whole to be copied.
		if !c.undoesDrift() {
			before = shortBefore
		}
	}
	return fmt.Sprintf("%s: %s -> %s", c.path.String(), before, after)
}

var digest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(sha(?:256|512):[0-9a-f]{12})[0-9a-f]{52,}`) })

// shortDigests leaves 12 digits of each, as container tools do.
func shortDigests(text string) string { return digest().ReplaceAllString(text, "$1…") }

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
	return head + notice.OneLine(strings.Join(a, "\n")) + tail, head + notice.OneLine(strings.Join(b, "\n")) + tail
}
