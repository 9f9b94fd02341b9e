package rollout

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
)

const (
	// One failure has the output of at most so many tasks, and so many bytes of it.
	mostOutputs   = 8
	failureOutput = 32 << 10

	outputAdvice = "To see a failed task's last lines here, set failure_log_lines = 20. " +
		"It is off by default, since they may hold secrets."
)

// A suspect is a task that a failure is about, and that has run.
type suspect struct {
	taskRef
	group string
	state *api.TaskState
}

func suspectsThatRan(allocations []api.AllocationListStub) (found []suspect) {
	for _, a := range allocations {
		for _, name := range suspects(a) {
			if state := a.TaskStates[name]; !state.StartedAt.IsZero() {
				found = append(found, suspect{taskRef{a.ID, name}, a.TaskGroup, state})
			}
		}
	}
	return found
}

// A taskOutput is the lines that a failure has about one task's output. Without isShown, they say why not, if anything.
type taskOutput struct {
	lines   []string
	isShown bool
}

// outputsOf says nothing twice: neither an output, nor the reason for lacking one.
func (l *logReader) outputsOf(ctx context.Context, tasks []suspect) map[taskRef]taskOutput {
	if l.FailureLines == 0 || len(tasks) == 0 {
		return nil
	}
	tasks = tasks[:min(len(tasks), mostOutputs)]
	ends := l.readEndsToShow(ctx, tasks)
	outputs, firstWith := map[taskRef]taskOutput{}, map[string]suspect{}
	for i, task := range tasks {
		output := l.outputOf(task, ends[i], failureOutput/len(tasks)/len(streams))
		text := strings.Join(output.lines, "\n")
		switch first, repeats := firstWith[text]; {
		case !repeats:
			firstWith[text] = task
		case !output.isShown:
			output.lines = nil
		case len(output.lines) > 1:
			output.lines = []string{fmt.Sprintf("Its output ends as that of task %q of group %q does.", first.task, first.group)}
		}
		outputs[task.taskRef] = output
	}
	return outputs
}

func (l *logReader) readEndsToShow(ctx context.Context, tasks []suspect) []logEnds {
	ctx, cancel := context.WithTimeout(ctx, outputTime)
	defer cancel()
	if err := l.learnVariables(ctx); err != nil {
		ends := make([]logEnds, len(tasks))
		for i := range ends {
			ends[i].err = err
		}
		return ends
	}
	refs := make([]taskRef, len(tasks))
	for i, task := range tasks {
		refs[i] = task.taskRef
	}
	return l.readEnds(ctx, refs)
}

// outputOf goes by what was read at the crash, if the logs have gone on since or are gone. Size is for each stream.
func (l *logReader) outputOf(task suspect, now logEnds, size int) taskOutput {
	_, startedAgain := lastCrash(task.state.Events)
	atCrash, wasCaught := l.crashes[task.taskRef]
	if wasCaught && l.knowsVariables && (startedAgain || now.err != nil) {
		now, startedAgain = atCrash, false
	}
	if now.err != nil {
		return taskOutput{lines: []string{"Its output is not shown, because " + l.whyUnread(now.err) + "."}}
	}
	var lines []string
	for s, stream := range streams {
		printed := lastOfEqualRuns(safeLines(withoutTornLines(now.texts[s]), l.Scrubber.ScrubWhole), int(task.state.Restarts)+1)
		for i, line := range lastLines(printed, l.FailureLines, size) {
			if i == 0 {
				lines = append(lines, "Its "+stream+" ends with:")
			}
			lines = append(lines, "  | "+line)
		}
	}
	switch {
	case len(lines) == 0:
		lines = []string{"Its stderr and stdout are empty."}
	case startedAgain:
		lines = append(lines, "It has started again since it failed, so the last of these lines may be from that run.")
	}
	return taskOutput{lines, true}
}
