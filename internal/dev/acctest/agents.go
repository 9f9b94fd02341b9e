package acctest

import (
	"context"
	"sync"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// Tests share these agents, each under a job ID of its own.
var (
	// Server has no clients, so nothing runs on it.
	Server = &sharedAgent{}
	// Worker runs raw_exec tasks.
	Worker = &sharedAgent{options: devnomad.Options{Client: true}}
	// Guarded has ACLs, and runs tasks.
	Guarded = &sharedAgent{options: devnomad.Options{Client: true, ACL: true}}
)

// shownOfLog is how many bytes of its own agent's log a failed test prints.
const shownOfLog = 2000

type sharedAgent struct {
	options devnomad.Options
	once    sync.Once
	agent   *devnomad.Agent
	err     error
}

func (s *sharedAgent) Get(t *testing.T) *devnomad.Agent {
	t.Helper()
	s.once.Do(func() { s.agent, s.err = devnomad.Start(context.Background(), s.options) })
	Check(t, s.err)
	return s.agent
}

func (s *sharedAgent) stop() {
	if s.agent != nil {
		s.agent.Stop()
	}
}

// Own is an agent for one test, which may change the whole cluster.
type Own devnomad.Options

// SharedWithin is one agent for t's subtests. The first that asks starts it.
func (o Own) SharedWithin(t *testing.T) AgentSource {
	t.Helper()
	shared := &sharedAgent{options: devnomad.Options(o)}
	t.Cleanup(shared.stop)
	return shared
}

// Get starts the agent, and stops it when the test ends.
func (o Own) Get(t *testing.T) *devnomad.Agent {
	t.Helper()
	agent, err := devnomad.Start(t.Context(), devnomad.Options(o))
	Check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			log := agent.Log()
			t.Logf("the end of the agent's log:\n%s", log[max(0, len(log)-shownOfLog):])
		}
		agent.Stop()
	})
	return agent
}
