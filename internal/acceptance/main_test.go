// Package acceptance tests the provider as users meet it: a built binary, a real CLI and real Nomad agents.
package acceptance

import (
	"context"
	"log"
	"os"
	"sync"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

var cli tfcli.CLI

// Tests share these agents, each under a job ID of its own.
var (
	// server has no clients, so nothing runs on it.
	server = &sharedAgent{}
	// worker runs raw_exec tasks.
	worker = &sharedAgent{options: devnomad.Options{Client: true}}
	// guarded has ACLs, and runs tasks.
	guarded = &sharedAgent{options: devnomad.Options{Client: true, ACL: true}}
)

type sharedAgent struct {
	options devnomad.Options
	once    sync.Once
	agent   *devnomad.Agent
	err     error
}

func (s *sharedAgent) get(t *testing.T) *devnomad.Agent {
	t.Helper()
	s.once.Do(func() { s.agent, s.err = devnomad.Start(context.Background(), s.options) })
	check(t, s.err)
	return s.agent
}

// own is an agent for one test, which may change the whole cluster.
type own devnomad.Options

func (o own) get(t *testing.T) *devnomad.Agent {
	t.Helper()
	agent, err := devnomad.Start(t.Context(), devnomad.Options(o))
	check(t, err)
	t.Cleanup(agent.Stop)
	return agent
}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "provider-")
	if err == nil {
		cli, err = tfcli.Build(context.Background(), ".", dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
	for _, shared := range []*sharedAgent{server, worker, guarded} {
		if shared.agent != nil {
			shared.agent.Stop()
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
