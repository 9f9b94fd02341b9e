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
	laterRunNote = "It has started again since it failed, so the last of these lines may be from that run."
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
	// startedAgain means that the lines may go on past the failure.
	startedAgain bool
}

func (l *logReader) outputsOf(ctx context.Context, tasks []suspect) map[taskRef]taskOutput {
	if l.FailureLines == 0 || len(tasks) == 0 {
		return nil
	}
	tasks = tasks[:min(len(tasks), mostOutputs)]
	ends := l.readEndsToShow(ctx, tasks)
	outputs := make([]taskOutput, len(tasks))
	for i, task := range tasks {
		outputs[i] = l.outputOf(task, ends[i], failureOutput/len(tasks)/len(streams))
	}
	return withoutRepeats(tasks, outputs)
}

// withoutRepeats says nothing twice: neither an output, nor the reason for lacking one.
func withoutRepeats(tasks []suspect, outputs []taskOutput) map[taskRef]taskOutput {
	byTask, firstWith := map[taskRef]taskOutput{}, map[string]suspect{}
	for i, task := range tasks {
		output := outputs[i]
		text := strings.Join(output.lines, "\n")
		switch first, repeats := firstWith[text]; {
		case !repeats:
			firstWith[text] = task
			if output.startedAgain {
				output.lines = append(output.lines, laterRunNote)
			}
		case !output.isShown:
			output.lines = nil
		case len(output.lines) > 1:
			output.lines = []string{fmt.Sprintf("Its output ends as that of task %q of group %q does.", first.task, first.group)}
		}
		byTask[task.taskRef] = output
	}
	return byTask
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
	// The node may be one restart ahead of the servers.
	runs := int(task.state.Restarts) + 2
	var lines []string
	for s, stream := range streams {
		printed := lastOfEqualRuns(safeLines(withoutTornLines(now.texts[s]), l.Scrubber.ScrubWhole), runs)
		for i, line := range lastLines(printed, l.FailureLines, size) {
			if i == 0 {
				lines = append(lines, "Its "+stream+" ends with:")
			}
			lines = append(lines, "  | "+line)
		}
	}
	if len(lines) == 0 {
		return taskOutput{lines: []string{"Its stderr and stdout are empty."}, isShown: true}
	}
	return taskOutput{lines, true, startedAgain}
}
