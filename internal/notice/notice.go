// Package notice lets the packages that know no Terraform say what a user should read.
package notice

import "fmt"

// A Notice is a warning, or as an error a reason to stop.
type Notice struct{ Summary, Detail string }

// New formats the detail. The resource adds its own name to a warning's summary.
func New(summary, format string, args ...any) *Notice {
	return &Notice{summary, fmt.Sprintf(format, args...)}
}

func (n *Notice) Error() string { return n.Summary + ": " + n.Detail }
