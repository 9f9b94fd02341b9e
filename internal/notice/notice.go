// Package notice lets the packages that know no Terraform say what a user should read.
package notice

import (
	"fmt"
	"regexp"
	"strings"
)

// A Notice is a warning, or as an error a reason to stop.
type Notice struct {
	Summary, Detail string
	// Subject is empty for a warning about the resource that gives it.
	Subject string
	// Topic, if it is set, is shared by the warnings of which a run needs only the first.
	Topic string
}

// New formats the detail. The resource adds its own name to a warning's summary.
func New(summary, format string, args ...any) *Notice {
	return &Notice{Summary: summary, Detail: fmt.Sprintf(format, args...)}
}

// About sets the Subject.
func (n *Notice) About(subject string) *Notice {
	n.Subject = subject
	return n
}

// OnceFor sets the Topic.
func (n *Notice) OnceFor(topic string) *Notice {
	n.Topic = topic
	return n
}

func (n *Notice) Error() string { return n.Summary + ": " + n.Detail }

// Titled gives an error its own summary.
func Titled(summary string, err error) error {
	return &Notice{Summary: summary, Detail: Sentence(err.Error())}
}

// proseStart does not match a host, a URL or an argument's name, whose case matters.
var proseStart = regexp.MustCompile(`^(the|a|an|no|line|job|variable|still|waiting|decoding|there) `)

// Sentence makes one of an error's text.
func Sentence(text string) string {
	if proseStart.MatchString(text) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	text = strings.TrimSpace(text)
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}
