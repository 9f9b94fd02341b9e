package notice

import (
	"strconv"
	"strings"
)

// Unset stands in changes for the missing side of a value that is added or removed.
const Unset = "(unset)"

// OneLine quotes a value only if it could not be read otherwise.
func OneLine(text string) string {
	if text == "" || strings.ContainsAny(text, "\r\n") || strings.TrimSpace(text) != text {
		return strconv.Quote(text)
	}
	return text
}
