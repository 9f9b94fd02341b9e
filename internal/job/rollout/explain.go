package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
)

const (
	explainTime = 5 * time.Second
	eventsShown = 5
)

var (
	plainWord = regexp.MustCompile(`^[\w.-]+$`)
	// routine events say nothing about a failure.
	routine = []string{api.TaskReceived, api.TaskSetup, api.TaskDownloadingArtifacts, api.TaskKilled}
)

// failure adds what can still be learned. It never reads a check's output, which may hold secrets.
func (w *watcher) failure(ctx context.Context, logs *logReader, v observation) *Failure {
	paragraphs := []string{v.text}
	if v.explain {
		paragraphs = append(paragraphs, w.causes(ctx, logs)...)
	}
	return &Failure{Summary: v.summary, Detail: strings.Join(paragraphs, "\n\n"), Final: v.state == Failed && !v.overtaken}
}

func (w *watcher) causes(ctx context.Context, logs *logReader) (paragraphs []string) {
	ctx, cancel := context.WithTimeout(ctx, explainTime)
	defer cancel()
	w.client, w.blockOn = logs.nomad.Within(explainTime/2), ""

	allocations, _ := w.allocations(ctx)
	if w.culprits != nil {
		allocations = slices.DeleteFunc(allocations, func(a api.AllocationListStub) bool { return !slices.Contains(w.culprits, a.ID) })
	} else {
		evaluations, _ := w.evaluations(ctx)
		if reasons := Unplaced(w.unplaced(evaluations), w.Scrub); reasons != "" {
			paragraphs = append(paragraphs, reasons)
		}
		allocations = w.worstOfEachGroup(allocations)
	}
	tasks := suspectsThatRan(allocations)
	outputs := logs.outputsOf(ctx, tasks)
	for _, a := range allocations {
		paragraphs = append(paragraphs, w.explainAllocation(ctx, a, outputs))
	}
	if len(tasks) > 0 && logs.FailureLines == 0 && !logs.Follow {
		paragraphs = append(paragraphs, outputAdvice)
	}
	return paragraphs
}

func (w *watcher) worstOfEachGroup(allocations []api.AllocationListStub) []api.AllocationListStub {
	slices.SortFunc(allocations, func(a, b api.AllocationListStub) int {
		return cmp.Or(strings.Compare(a.TaskGroup, b.TaskGroup), w.badness(b)-w.badness(a), cmp.Compare(b.CreateIndex, a.CreateIndex))
	})
	allocations = slices.DeleteFunc(allocations, func(a api.AllocationListStub) bool { return w.badness(a) == 0 })
	return slices.CompactFunc(allocations, func(a, b api.AllocationListStub) bool { return a.TaskGroup == b.TaskGroup })
}

func (w *watcher) badness(a api.AllocationListStub) int {
	healthy := a.DeploymentStatus != nil && a.DeploymentStatus.Healthy != nil && *a.DeploymentStatus.Healthy
	switch {
	case a.JobVersion != w.Job.Version && w.holdsAPlace(a):
		return 1
	case a.JobVersion != w.Job.Version:
		return 0
	case failed(a):
		return 3
	case unhealthy(a) || restarts(a) > 0 && !healthy:
		return 2
	case healthy || a.ClientStatus == api.AllocClientStatusComplete:
		return 0
	}
	return 1
}

func (w *watcher) explainAllocation(ctx context.Context, a api.AllocationListStub, outputs map[taskRef]taskOutput) string {
	status := a.ClientStatus
	if ranTooLong(a) {
		status = "killed, because it exceeded max_run_duration"
	} else if unhealthy(a) && status != api.AllocClientStatusFailed {
		status += ", unhealthy"
	}
	lines := []string{fmt.Sprintf("Group %q, allocation %.8s (%s):", a.TaskGroup, a.ID, status)}
	for _, name := range suspects(a) {
		lines = append(lines, fmt.Sprintf("  Task %q:", name))
		events := slices.DeleteFunc(slices.Clone(a.TaskStates[name].Events), func(e *api.TaskEvent) bool {
			return slices.Contains(routine, e.Type)
		})
		for _, event := range events[max(len(events)-eventsShown, 0):] {
			lines = append(lines, fmt.Sprintf("    %s: %s", event.Type, w.Scrub(strings.Join(strings.Fields(event.DisplayMessage), " "))))
		}
		output := outputs[taskRef{a.ID, name}]
		for _, line := range output.lines {
			lines = append(lines, "    "+line)
		}
		if !output.isShown && !a.TaskStates[name].StartedAt.IsZero() {
			lines = append(lines, fmt.Sprintf("    Its output: nomad alloc logs %s -stderr %.8s %s", w.flags(), a.ID, shellWord(name)))
		}
	}
	return strings.Join(slices.Concat(lines, w.failingChecks(ctx, a), w.consulChecks(a)), "\n")
}

// suspects are the tasks that failed or restarted, or else all.
func suspects(a api.AllocationListStub) []string {
	all := slices.Sorted(maps.Keys(a.TaskStates))
	guilty := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return !a.TaskStates[name].Failed && a.TaskStates[name].Restarts == 0
	})
	if len(guilty) == 0 {
		return all
	}
	return guilty
}

// flags point a nomad command at the job's namespace and region.
func (w *watcher) flags() string {
	flags := "-namespace=" + shellWord(w.Job.Namespace)
	if w.Job.Region != "" && w.Job.Region != api.GlobalRegion {
		flags += " -region=" + shellWord(w.Job.Region)
	}
	return flags
}

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
