package rollout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/nomad/api"
)

// These are in bytes.
const (
	// logWindow is how much of the end of a stream is read.
	logWindow   = 32 << 10
	longestLine = 1000
)

// terminalCodes set colours and titles, or move the cursor.
var terminalCodes = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[ -/]*[0-~])`)

// printable drops all that could steer a terminal or a log viewer. A lone carriage return ends a line.
func printable(text string) string {
	text = terminalCodes.ReplaceAllString(strings.ToValidUTF8(text, "\uFFFD"), "")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r', r == '\n':
			return '\n'
		case r == '\t':
			return ' '
		case !unicode.IsGraphic(r):
			return -1
		}
		return r
	}, text)
}

// safeLines leaves out blank ones. It hides values twice, since a code may be a part of one, or stand in the middle of one.
func safeLines(text string, hide func(string) string) (lines []string) {
	for line := range strings.Lines(hide(printable(hide(text)))) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		if len(line) > longestLine {
			// The cause is as often at the end of a long line as at its start.
			line = strings.ToValidUTF8(line[:longestLine/2]+" … "+line[len(line)-longestLine/2:], "")
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// withoutTornLines is for the end of a stream. Where a read has cut it, there may be a part of a secret that nothing would recognise.
func withoutTornLines(end string) string {
	if len(end) == 2*logWindow {
		end = end[:strings.LastIndex(end, "\n")+1]
	}
	if len(end) < logWindow {
		return end
	}
	if _, rest, _ := strings.Cut(end, "\n"); rest != "" {
		return rest
	}
	return "… " + end[len(end)-logWindow/4:]
}

// lastOfEqualRuns gives one run's lines, where a task has printed the same in each of up to so many.
func lastOfEqualRuns(lines []string, runs int) []string {
	for n := min(runs, len(lines)); n > 1; n-- {
		if one := lines[:len(lines)/n]; slices.Equal(lines, slices.Repeat(one, n)) {
			return one
		}
	}
	return lines
}

// lastLines gives at most so many lines and bytes.
func lastLines(lines []string, count, size int) []string {
	first := len(lines)
	for first > 0 && len(lines)-first < count && len(lines[first-1]) <= size {
		first--
		size -= len(lines[first])
	}
	return lines[first:]
}

// lastCrash is when the task last ended without being told to, or 0. Nomad keeps all runs of a task in one log, with nothing
// between them, so that ends with the crash only until the task has started again.
func lastCrash(events []*api.TaskEvent) (at int64, startedAgain bool) {
	toldToEnd := false
	for _, event := range events {
		switch event.Type {
		case api.TaskStarted:
			toldToEnd, startedAgain = false, at != 0
		case api.TaskRestartSignal, api.TaskKilling:
			toldToEnd = true
		case api.TaskTerminated:
			// The event that says what follows may be yet to come.
			startedAgain = startedAgain && toldToEnd
		case api.TaskRestarting, api.TaskNotRestarting:
			if !toldToEnd {
				at, startedAgain = event.Time, false
			}
		}
	}
	return at, startedAgain
}
