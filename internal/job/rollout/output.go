package rollout

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// outputTime bounds each round of reads, since a dead node may never answer.
const outputTime = 3 * time.Second

// Output says what may be shown of all that the tasks print. The zero value reads none of it.
type Output struct {
	// FailureLines is how many of the last lines of each stream go into a failure.
	FailureLines int
	// Follow passes each line to Progress as it comes.
	Follow bool
	// Scrubber hides the job's own values.
	Scrubber spec.Scrubber
}

var streams = [2]string{"stderr", "stdout"}

// A taskRef is one task of one allocation.
type taskRef struct{ allocation, task string }

// A logReader reads the logs of one job's tasks.
type logReader struct {
	Output
	nomad *cluster.Cluster
	job   *stored.Job
	// knowsVariables means that the Scrubber has the items of the job's variables.
	knowsVariables bool
	// crashes has the end of a task's logs, as it was between a crash and the restart.
	crashes map[taskRef]logEnds
}

func newLogReader(nomad *cluster.Cluster, w Watch) *logReader {
	reader := &logReader{Output: w.Output, nomad: nomad, job: w.Job, crashes: map[taskRef]logEnds{}}
	reader.Scrubber = reader.Scrubber.WithSecrets(nomad.Secrets())
	return reader
}

// read gives up to limit bytes of a stream. The origin of the offset is "start" or "end".
func (l *logReader) read(ctx context.Context, of taskRef, stream, origin string, offset, limit int) (string, error) {
	return cluster.Text(ctx, l.nomad.Within(0), cluster.Request{
		Path: "/v1/client/fs/logs/" + of.allocation, Namespace: l.job.Namespace, Region: l.job.Region, Needs: "read-logs",
		Query: url.Values{
			"task": {of.task}, "type": {stream}, "origin": {origin}, "offset": {strconv.Itoa(offset)}, "plain": {"true"},
		},
		MaxBytes: int64(limit), Optional: true, BareNotFound: true,
	})
}

// logEnds are the last bytes of a task's streams.
type logEnds struct {
	texts [2]string
	err   error
}

func (l *logReader) readEnds(ctx context.Context, tasks []taskRef) []logEnds {
	ends, errs := make([]logEnds, len(tasks)), make([][2]error, len(tasks))
	var reads sync.WaitGroup
	for i, task := range tasks {
		for s, stream := range streams {
			// A task that still runs may have printed more by the time that Nomad reaches the end.
			reads.Go(func() { ends[i].texts[s], errs[i][s] = l.read(ctx, task, stream, "end", logWindow, 2*logWindow) })
		}
	}
	reads.Wait()
	for i := range ends {
		ends[i].err = errors.Join(errs[i][:]...)
	}
	return ends
}

// whyUnread completes "is not shown, because".
func (l *logReader) whyUnread(err error) string {
	switch {
	case errors.Is(err, errVariablesUnread):
		return errVariablesUnread.Error()
	case cluster.IsDenied(err):
		return fmt.Sprintf("the token lacks read-logs in namespace %q", l.job.Namespace)
	case errors.Is(err, cluster.ErrBareNotFound), errors.Is(err, cluster.ErrNotFound):
		return "Nomad has no such logs, or cannot reach their node"
	}
	return "its node did not send it"
}
