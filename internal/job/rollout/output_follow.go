package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// mostFollowed is how many bytes of a run's output are printed.
const mostFollowed = 256 << 10

// A logFollower reads logs beside a watch, so that a slow node never holds up the verdict.
type logFollower struct {
	*logReader
	// watcher is the follower's own, for its list of allocations.
	watcher *watcher
	// noticed has the time of each task's last crash that was seen.
	noticed map[taskRef]int64

	cursors []*logCursor
	// bytesLeft is 0 once no more is to be printed.
	bytesLeft int
	// trouble is why the last round of reads was not complete.
	trouble error
}

// A logCursor is how far one stream has been printed.
type logCursor struct {
	taskRef
	stream string
	offset int
	// partial is a line that has not ended yet. It is held back, since it may end in the first half of a secret.
	partial string
	// taskEnded means that the next read is the last, and done that it has been made.
	taskEnded, done bool
}

// follow begins to read what the Output asks for. The reader may be used again once stop has returned.
func (l *logReader) follow(ctx context.Context, w Watch) (stop func()) {
	if l.FailureLines == 0 && !l.Follow {
		return func() {}
	}
	f := &logFollower{logReader: l, watcher: &watcher{Watch: w, client: l.nomad.Within(0)}, noticed: map[taskRef]int64{}}
	if l.Follow {
		f.bytesLeft = mostFollowed
	}
	following, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		pace := cluster.NewPace(cluster.NoLimit)
		// Only stop ends it.
		_ = cluster.PollAt(following, pace, func() (bool, error) {
			f.watcher.blockOn = allocationFeed
			if f.look(following) {
				// A restart may be only a second away.
				pace.Reset()
			}
			return false, nil
		})
	})
	return func() {
		cancel()
		running.Wait()
		if f.bytesLeft > 0 && ctx.Err() == nil {
			f.printRest(ctx)
		}
	}
}

func (f *logFollower) look(ctx context.Context) (answered bool) {
	allocations, err := f.watcher.allocations(ctx)
	if err != nil {
		f.trouble = err
		return false
	}
	// A scale gives the allocations a later version.
	allocations = slices.DeleteFunc(allocations, func(a api.AllocationListStub) bool { return a.JobVersion < f.job.Version })
	slices.SortFunc(allocations, func(a, b api.AllocationListStub) int { return cmp.Compare(a.CreateIndex, b.CreateIndex) })
	ctx, cancel := context.WithTimeout(ctx, outputTime)
	defer cancel()
	if f.FailureLines > 0 {
		f.catchCrashes(ctx, allocations)
	}
	if f.bytesLeft > 0 {
		f.trouble = f.printNews(ctx, allocations)
	}
	return true
}

// catchCrashes reads the logs of tasks that wait for their restart. Of those that crash together it takes the newest,
// as the explanation of a failure does.
func (f *logFollower) catchCrashes(ctx context.Context, oldestFirst []api.AllocationListStub) {
	newest := map[[2]string]taskRef{}
	for _, task := range suspectsThatRan(oldestFirst) {
		if at, startedAgain := lastCrash(task.state.Events); at > f.noticed[task.taskRef] && !startedAgain {
			f.noticed[task.taskRef], newest[[2]string{task.group, task.task}] = at, task.taskRef
		}
	}
	tasks := slices.Collect(maps.Values(newest))
	for i, ends := range f.readEnds(ctx, tasks) {
		if ends.err == nil {
			f.crashes[tasks[i]] = ends
		}
	}
}

func (f *logFollower) printNews(ctx context.Context, allocations []api.AllocationListStub) (trouble error) {
	if err := f.learnVariables(ctx); err != nil {
		return err
	}
	cursors := f.openCursors(allocations)
	texts, errs := make([]string, len(cursors)), make([]error, len(cursors))
	var reads sync.WaitGroup
	for i, c := range cursors {
		reads.Go(func() { texts[i], errs[i] = f.read(ctx, c.taskRef, c.stream, "start", c.offset, f.bytesLeft) })
	}
	reads.Wait()
	for i, c := range cursors {
		switch {
		case cluster.IsDenied(errs[i]):
			f.giveUp(errs[i])
			return nil
		case errs[i] != nil:
			trouble = errs[i]
		case f.bytesLeft > 0:
			f.print(c, texts[i])
		}
	}
	return trouble
}

// openCursors are those of the streams that may have more.
func (f *logFollower) openCursors(allocations []api.AllocationListStub) (open []*logCursor) {
	for _, a := range allocations {
		for _, name := range slices.Sorted(maps.Keys(a.TaskStates)) {
			state := a.TaskStates[name]
			for _, stream := range streams {
				if c := f.cursor(taskRef{a.ID, name}, stream); !c.done && !state.StartedAt.IsZero() {
					c.taskEnded, open = state.State == "dead", append(open, c)
				}
			}
		}
	}
	return open
}

func (f *logFollower) cursor(task taskRef, stream string) *logCursor {
	at := slices.IndexFunc(f.cursors, func(c *logCursor) bool { return c.taskRef == task && c.stream == stream })
	if at < 0 {
		at, f.cursors = len(f.cursors), append(f.cursors, &logCursor{taskRef: task, stream: stream})
	}
	return f.cursors[at]
}

func (f *logFollower) print(c *logCursor, news string) {
	news = news[:min(len(news), f.bytesLeft)]
	c.offset, f.bytesLeft = c.offset+len(news), f.bytesLeft-len(news)
	text, whole := c.partial+news, 0
	if c.taskEnded && f.bytesLeft > 0 {
		whole, c.done = len(text), true
	} else {
		whole = strings.LastIndex(text, "\n") + 1
	}
	c.partial = text[whole:]
	for _, line := range safeLines(text[:whole], f.Scrubber.ScrubWhole) {
		f.watcher.Progress(fmt.Sprintf("%.8s %s %s | %s", c.allocation, c.task, c.stream, line))
	}
	if f.bytesLeft == 0 {
		f.watcher.Progress(fmt.Sprintf("no more output is shown after these %d KiB", mostFollowed>>10))
	}
}

func (f *logFollower) printRest(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, outputTime)
	defer cancel()
	f.watcher.blockOn = ""
	f.look(ctx)
	if f.trouble != nil {
		f.giveUp(f.trouble)
	}
}

func (f *logFollower) giveUp(cause error) {
	f.bytesLeft = 0
	f.watcher.Progress("the run's output is not shown in full, because " + f.whyUnread(cause))
}
