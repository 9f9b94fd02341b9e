package variable

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// fewReaders is how many jobs are cheaper to read than to narrow down by another list.
const fewReaders = 8

// forecastRestarts names the jobs whose templates restart their tasks on this write. It says nothing of what the token cannot see.
func forecastRestarts(ctx context.Context, s *session.Session, before, after *store.Variable) *notice.Notice {
	variable := cmp.Or(after, before)
	write := stored.VariableWrite{Namespace: variable.Namespace, Path: variable.Path, ComesOrGoes: before == nil || after == nil}
	if write.Path == "" {
		return nil
	}
	keys := possibleReaders(ctx, s, write.Path)
	names := make([]string, len(keys))
	var reads sync.WaitGroup
	for i, key := range keys {
		reads.Go(func() {
			if job := readJob(ctx, s, key); job.Runs() && job.RestartsOn(write) {
				names[i] = key.Brief()
			}
		})
	}
	reads.Wait()

	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if len(names) == 0 {
		return nil
	}
	return notice.New("This write restarts the jobs that read the variable",
		`These jobs read the variable in a template whose change_mode is "restart", the default. If the template's text changes, `+
			"Nomad restarts that task in all allocations at once, outside the job's update rules:\n\n  %s\n\n"+
			`For a rolling restart, first deploy the job with change_mode = "noop" in that template. `+
			"Then give the job restart_triggers with a hash of the items, and let it depend on the variable.", strings.Join(names, "\n  "))
}

func possibleReaders(ctx context.Context, s *session.Session, path string) []stored.Key {
	list := func(path string) []stored.Key {
		keys, _ := stored.ListVariableReaders(ctx, s.Cluster.ForPlan(), path) // The plan's other calls report an outage.
		return keys
	}
	all := session.OncePerPlan(s, "the jobs that read variables", func() []stored.Key { return list("") })
	if len(all) <= fewReaders {
		return all
	}
	return list(path)
}

// readJob gives nil for a job that cannot be read.
func readJob(ctx context.Context, s *session.Session, key stored.Key) *stored.Job {
	return session.OncePerPlan(s, key.String(), func() *stored.Job {
		job, _ := stored.Get(ctx, s.Cluster.ForPlan(), key)
		return job
	})
}
