package spec

import "strings"

// A mark changes a jobspec's text, and not its meaning. JSON has no comments, and gets white space.
const (
	hclMark  = "\n# Only in Terraform's state: the job or one of its files has changed since the last apply.\n"
	jsonMark = "\n \t \t\n"
)

// Marked gives the text with a mark at its end.
func Marked(text string) string { return text + markFor(text) }

// Unmarked undoes Marked once.
func Unmarked(text string) string { return strings.TrimSuffix(text, markFor(text)) }

func markFor(text string) string {
	if isJSONObject(strings.TrimPrefix(text, byteOrderMark)) {
		return jsonMark
	}
	return hclMark
}
