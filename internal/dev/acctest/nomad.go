package acctest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// These helpers look at Nomad, and act on it, behind Terraform's back.

const patience = 90 * time.Second

// WriteOptions aim a write at the project's namespace.
func (p *Project) WriteOptions() *api.WriteOptions { return &api.WriteOptions{Namespace: p.Namespace} }

// QueryOptions aim a read at it.
func (p *Project) QueryOptions() *api.QueryOptions { return &api.QueryOptions{Namespace: p.Namespace} }

// Job is the live job with the project's ID. It has to exist.
func (p *Project) Job() *api.Job {
	p.T.Helper()
	live, err := p.Nomad.Job(p.Namespace, p.ID)
	Check(p.T, err)
	if live == nil {
		p.T.Fatalf("Nomad has no job %q in namespace %q", p.ID, p.Namespace)
	}
	return live
}

// Status is "running" for any job that is not stopped, or else "stopped" or "missing".
func (p *Project) Status(namespace, id string) string {
	p.T.Helper()
	live, err := p.Nomad.Job(namespace, id)
	Check(p.T, err)
	switch {
	case live == nil:
		return "missing"
	case *live.Stop:
		return "stopped"
	}
	return "running"
}

// WantStatus checks the Status of the project's job.
func (p *Project) WantStatus(status string) {
	p.T.Helper()
	Equal(p.T, "job "+p.ID, p.Status(p.Namespace, p.ID), status)
}

// WantVersion checks the live job's version.
func (p *Project) WantVersion(version uint64) {
	p.T.Helper()
	Equal(p.T, "the job's version", *p.Job().Version, version)
}

// WantRegisters checks how many Nomad has taken. It makes an evaluation of each, even of one that changes nothing.
func (p *Project) WantRegisters(want int) {
	p.T.Helper()
	evaluations, _, err := p.Nomad.API.Jobs().Evaluations(p.ID, p.QueryOptions())
	Check(p.T, err)
	registers := slices.DeleteFunc(evaluations, func(e *api.Evaluation) bool { return e.TriggeredBy != "job-register" })
	Equal(p.T, "the job's registers", len(registers), want)
}

// WantMeta checks one key of the live job's meta.
func (p *Project) WantMeta(key, value string) {
	p.T.Helper()
	Equal(p.T, "meta "+key, p.Job().Meta[key], value)
}

// WantCounts takes them as "a=1 b=2".
func (p *Project) WantCounts(counts string) {
	p.T.Helper()
	var live []string
	for _, group := range p.Job().TaskGroups {
		live = append(live, fmt.Sprintf("%s=%d", *group.Name, *group.Count))
	}
	Equal(p.T, "the live counts", strings.Join(live, " "), counts)
}

// Scale does what an autoscaler does.
func (p *Project) Scale(group string, count int) {
	p.T.Helper()
	Check(p.T, p.Nomad.Scale(p.ID, group, count))
}

// Tamper registers an edited copy of the live job, without a source.
func (p *Project) Tamper(edit func(*api.Job)) {
	p.T.Helper()
	live := p.Job()
	edit(live)
	_, _, err := p.Nomad.API.Jobs().Register(live, p.WriteOptions())
	Check(p.T, err)
}

// Stop stops the job without purging it.
func (p *Project) Stop() {
	p.T.Helper()
	_, _, err := p.Nomad.API.Jobs().Deregister(p.ID, false, p.WriteOptions())
	Check(p.T, err)
}

// Purge lets the scheduler finish first, or it could crash the shared agent.
func (p *Project) Purge() {
	p.T.Helper()
	p.AwaitScheduler()
	p.Stop()
	p.AwaitScheduler()
	_, _, err := p.Nomad.API.Jobs().Deregister(p.ID, true, p.WriteOptions())
	Check(p.T, err)
}

// AwaitScheduler waits until no evaluation of the job is pending.
func (p *Project) AwaitScheduler() {
	p.T.Helper()
	p.Until("the scheduler is done", func() bool {
		evaluations, _, err := p.Nomad.API.Jobs().Evaluations(p.ID, p.QueryOptions())
		return err == nil && !slices.ContainsFunc(evaluations, func(e *api.Evaluation) bool { return e.Status == api.EvalStatusPending })
	})
}

// NomadCLI runs Nomad's own CLI in the project's folder, and gives its standard output.
func (p *Project) NomadCLI(args ...string) string {
	p.T.Helper()
	command := p.Nomad.Command(p.T.Context(), args...)
	command.Dir = p.Dir
	text, err := tools.Run(command)
	Check(p.T, err)
	return text
}

// RunOutside registers a job with the project's ID and this body through Nomad's CLI.
func (p *Project) RunOutside(body string, flags ...string) {
	p.T.Helper()
	p.Write("outside.nomad", fmt.Sprintf("job %q {\n%s\n}\n", p.ID, body))
	p.NomadCLI(slices.Concat([]string{"job", "run", "-detach"}, flags, []string{"outside.nomad"})...)
}

// CreateNamespace makes one that Terraform does not manage.
func (p *Project) CreateNamespace(name string) {
	p.T.Helper()
	_, err := p.Nomad.API.Namespaces().Register(&api.Namespace{Name: name}, nil)
	Check(p.T, err)
}

// Until polls the condition, and ends the test if it never holds.
func (p *Project) Until(what string, condition func() bool) {
	p.T.Helper()
	ctx, cancel := context.WithTimeout(p.T.Context(), patience)
	defer cancel()
	Check(p.T, devnomad.Until(ctx, func() error {
		if !condition() {
			return fmt.Errorf("timed out waiting until %s", what)
		}
		return nil
	}))
}

// ReplaceCluster puts an empty cluster behind the same address, of the kind that this one began as.
func (p *Project) ReplaceCluster() {
	p.T.Helper()
	old := p.Nomad
	p.ReplaceClusterWith(Own{
		ACL: old.ACL, Unbootstrapped: old.Unbootstrapped, Release: old.Release, Since: old.Since, Client: old.SameNode,
		SameNode: old.SameNode,
	})
}

// ReplaceClusterWith puts this one there.
func (p *Project) ReplaceClusterWith(agent Own) {
	p.T.Helper()
	p.Nomad = agent.Get(p.T)
	p.Proxy.PointAt(p.Nomad)
}

// EnterpriseAPI goes through a proxy of its own, which serves the agent's Enterprise routes and has no faults.
func (p *Project) EnterpriseAPI() *api.Client {
	p.T.Helper()
	proxy, err := devnomad.NewProxy(p.Nomad)
	Check(p.T, err)
	p.T.Cleanup(proxy.Down)
	client, err := api.NewClient(&api.Config{Address: proxy.Address})
	Check(p.T, err)
	return client
}

// Requests are those through the proxy since the last call that match the pattern.
func (p *Project) Requests(pattern string) []string {
	matcher := regexp.MustCompile(pattern)
	return slices.DeleteFunc(p.Proxy.Requests(), func(request string) bool { return !matcher.MatchString(request) })
}

// WantNoRequests checks that Requests gives none.
func (p *Project) WantNoRequests(pattern string) {
	p.T.Helper()
	if requests := p.Requests(pattern); len(requests) > 0 {
		p.T.Fatalf("no request may match %q: %q", pattern, requests)
	}
}

// Patterns for requests.
const (
	AnyRequest = ``
	Registers  = `^PUT /v1/jobs\?`
	JobWrites  = `^(PUT /v1/jobs\?|DELETE )`
)

// JustBefore acts once, when the first request that matches is on its way to Nomad.
func (p *Project) JustBefore(pattern string, act func()) {
	var once sync.Once
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		once.Do(act)
		nomad.ServeHTTP(w, r)
	}).On(pattern))
}

// JustAfter acts once Nomad has answered the first such request, and before the provider has the answer.
func (p *Project) JustAfter(pattern string, act func()) {
	p.Proxy.Inject(devnomad.Hold(act).First(1).On(pattern))
}

// Background starts the CLI, and returns a function that waits for it.
func (p *Project) Background(ctx context.Context, args ...string) func() (Output, error) {
	var text string
	var err error
	var running sync.WaitGroup
	running.Go(func() { text, err = p.Workspace.Run(ctx, args...) })
	p.T.Cleanup(running.Wait)
	return func() (Output, error) {
		running.Wait()
		return NewOutput(p.T, text), err
	}
}

// RecordBodies passes on what requests that match carry.
func (p *Project) RecordBodies(pattern string) <-chan string {
	bodies := make(chan string, 100)
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		nomad.ServeHTTP(w, r)
	}).On(pattern))
	return bodies
}

// RewriteAnswers edits what Nomad answers to the requests that match. It takes old and new texts in turn.
func (p *Project) RewriteAnswers(pattern string, pairs ...string) {
	p.Proxy.Inject(devnomad.Rewrite(pairs...).On(pattern))
}

// WantSameJob compares the live job with an earlier version.
func (p *Project) WantSameJob(want *api.Job) {
	p.T.Helper()
	wanted, _ := json.Marshal(want)
	live, _ := json.Marshal(p.Job())
	if differences := devnomad.Differences(wanted, live); len(differences) > 0 {
		p.T.Fatalf("the job differs: %v", differences)
	}
}

// Running lists the allocations that run and are meant to.
func (p *Project) Running() []string {
	p.T.Helper()
	allocations, _, err := p.Nomad.API.Jobs().Allocations(p.ID, false, p.QueryOptions())
	Check(p.T, err)
	var ids []string
	for _, a := range allocations {
		if a.ClientStatus == api.AllocClientStatusRunning && a.DesiredStatus == api.AllocDesiredStatusRun {
			ids = append(ids, a.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// TaskFile reads a file of the job's first running allocation. It is empty while there is none.
func (p *Project) TaskFile(path string) string {
	p.T.Helper()
	for _, id := range p.Running() {
		allocation := Answer(p.Nomad.API.Allocations().Info(id, p.QueryOptions()))(p.T)
		if file, err := p.Nomad.API.AllocFS().Cat(allocation, path, p.QueryOptions()); err == nil {
			content, err := io.ReadAll(file)
			Check(p.T, errors.Join(err, file.Close()))
			return string(content)
		}
	}
	return ""
}
