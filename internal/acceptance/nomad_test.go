package acceptance

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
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

func (p *project) writeOptions() *api.WriteOptions { return &api.WriteOptions{Namespace: p.namespace} }
func (p *project) queryOptions() *api.QueryOptions { return &api.QueryOptions{Namespace: p.namespace} }

func (p *project) job() *api.Job {
	p.t.Helper()
	live, err := p.nomad.Job(p.namespace, p.id)
	check(p.t, err)
	if live == nil {
		p.t.Fatalf("Nomad has no job %q in namespace %q", p.id, p.namespace)
	}
	return live
}

// status is "running" for any job that is not stopped, or else "stopped" or "missing".
func (p *project) status(namespace, id string) string {
	p.t.Helper()
	live, err := p.nomad.Job(namespace, id)
	check(p.t, err)
	switch {
	case live == nil:
		return "missing"
	case *live.Stop:
		return "stopped"
	}
	return "running"
}

func (p *project) wantStatus(status string) {
	p.t.Helper()
	equal(p.t, "job "+p.id, p.status(p.namespace, p.id), status)
}

func (p *project) wantVersion(version uint64) {
	p.t.Helper()
	equal(p.t, "the job's version", *p.job().Version, version)
}

func (p *project) wantMeta(key, value string) {
	p.t.Helper()
	equal(p.t, "meta "+key, p.job().Meta[key], value)
}

// wantCounts takes them as "a=1 b=2".
func (p *project) wantCounts(counts string) {
	p.t.Helper()
	var live []string
	for _, group := range p.job().TaskGroups {
		live = append(live, fmt.Sprintf("%s=%d", *group.Name, *group.Count))
	}
	equal(p.t, "the live counts", strings.Join(live, " "), counts)
}

func (p *project) scale(group string, count int) {
	p.t.Helper()
	check(p.t, p.nomad.Scale(p.id, group, count))
}

// tamper registers an edited copy of the live job, without a source.
func (p *project) tamper(edit func(*api.Job)) {
	p.t.Helper()
	live := p.job()
	edit(live)
	_, _, err := p.nomad.API.Jobs().Register(live, p.writeOptions())
	check(p.t, err)
}

func (p *project) stop() {
	p.t.Helper()
	_, _, err := p.nomad.API.Jobs().Deregister(p.id, false, p.writeOptions())
	check(p.t, err)
}

// purge lets the scheduler finish first, or it could crash the shared agent.
func (p *project) purge() {
	p.t.Helper()
	p.awaitScheduler()
	p.stop()
	p.awaitScheduler()
	_, _, err := p.nomad.API.Jobs().Deregister(p.id, true, p.writeOptions())
	check(p.t, err)
}

func (p *project) awaitScheduler() {
	p.t.Helper()
	p.until("the scheduler is done", func() bool {
		evaluations, _, err := p.nomad.API.Jobs().Evaluations(p.id, p.queryOptions())
		return err == nil && !slices.ContainsFunc(evaluations, func(e *api.Evaluation) bool { return e.Status == api.EvalStatusPending })
	})
}

// nomadCLI runs Nomad's own CLI in the project's folder, and gives its standard output.
func (p *project) nomadCLI(args ...string) string {
	p.t.Helper()
	command := p.nomad.Command(p.t.Context(), args...)
	command.Dir = p.Dir
	text, err := tools.Run(command)
	check(p.t, err)
	return text
}

// runOutside registers a job with the project's ID and this body through Nomad's CLI.
func (p *project) runOutside(body string, flags ...string) {
	p.t.Helper()
	p.write("outside.nomad", fmt.Sprintf("job %q {\n%s\n}\n", p.id, body))
	p.nomadCLI(slices.Concat([]string{"job", "run", "-detach"}, flags, []string{"outside.nomad"})...)
}

func (p *project) createNamespace(name string) {
	p.t.Helper()
	_, err := p.nomad.API.Namespaces().Register(&api.Namespace{Name: name}, nil)
	check(p.t, err)
}

func (p *project) until(what string, condition func() bool) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	check(p.t, devnomad.Until(ctx, func() error {
		if !condition() {
			return fmt.Errorf("timed out waiting until %s", what)
		}
		return nil
	}))
}

// replaceCluster puts an empty cluster behind the same address.
func (p *project) replaceCluster() {
	p.t.Helper()
	p.nomad = own{}.get(p.t)
	p.proxy.PointAt(p.nomad)
}

// requests are those through the proxy since the last call that match the pattern.
func (p *project) requests(pattern string) []string {
	matcher := regexp.MustCompile(pattern)
	return slices.DeleteFunc(p.proxy.Requests(), func(request string) bool { return !matcher.MatchString(request) })
}

func (p *project) wantNoRequests(pattern string) {
	p.t.Helper()
	if requests := p.requests(pattern); len(requests) > 0 {
		p.t.Fatalf("no request may match %q: %q", pattern, requests)
	}
}

const (
	anyRequest = ``
	registers  = `^PUT /v1/jobs\?`
	jobWrites  = `^(PUT /v1/jobs\?|DELETE )`
)

// justBefore acts once, when the first request that matches is on its way to Nomad.
func (p *project) justBefore(pattern string, act func()) {
	var once sync.Once
	p.proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		once.Do(act)
		nomad.ServeHTTP(w, r)
	}).On(pattern))
}

// background starts the CLI, and returns a function that waits for it.
func (p *project) background(ctx context.Context, args ...string) func() (output, error) {
	var text string
	var err error
	var running sync.WaitGroup
	running.Go(func() { text, err = p.Run(ctx, args...) })
	p.t.Cleanup(running.Wait)
	return func() (output, error) {
		running.Wait()
		return newOutput(p.t, text), err
	}
}

// recordBodies passes on what requests that match carry.
func (p *project) recordBodies(pattern string) <-chan string {
	bodies := make(chan string, 100)
	p.proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		nomad.ServeHTTP(w, r)
	}).On(pattern))
	return bodies
}

// rewriteAnswers edits what Nomad answers to the requests that match.
func (p *project) rewriteAnswers(pattern, old, replacement string) {
	p.proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		answer := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		nomad.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(answer.Code)
		_, _ = io.WriteString(w, strings.ReplaceAll(answer.Body.String(), old, replacement))
	}).On(pattern))
}

// token makes an ACL token with these rules.
func (p *project) token(rules string) string {
	p.t.Helper()
	name := fmt.Sprintf("policy-%d", lastID.Add(1))
	_, err := p.nomad.API.ACLPolicies().Upsert(&api.ACLPolicy{Name: name, Rules: rules}, nil)
	check(p.t, err)
	token, _, err := p.nomad.API.ACLTokens().Create(&api.ACLToken{Type: "client", Policies: []string{name}}, nil)
	check(p.t, err)
	return token.SecretID
}

func (p *project) useToken(secret string) { p.Env = append(p.Env, "NOMAD_TOKEN="+secret) }

// wantSameJob compares the live job with an earlier version.
func (p *project) wantSameJob(want *api.Job) {
	p.t.Helper()
	wanted, _ := json.Marshal(want)
	live, _ := json.Marshal(p.job())
	if differences := devnomad.Differences(wanted, live); len(differences) > 0 {
		p.t.Fatalf("the job differs: %v", differences)
	}
}

// running lists the allocations that run and are meant to.
func (p *project) running() []string {
	p.t.Helper()
	allocations, _, err := p.nomad.API.Jobs().Allocations(p.id, false, p.queryOptions())
	check(p.t, err)
	var ids []string
	for _, a := range allocations {
		if a.ClientStatus == api.AllocClientStatusRunning && a.DesiredStatus == api.AllocDesiredStatusRun {
			ids = append(ids, a.ID)
		}
	}
	slices.Sort(ids)
	return ids
}
