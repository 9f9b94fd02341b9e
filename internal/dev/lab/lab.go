// Package lab runs a development command with a scratch folder and agents that are cleaned up, also on Ctrl-C.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A Lab owns what it starts.
type Lab struct {
	Dir string
	// CLI is what Workspace uses. Build sets it.
	CLI tfcli.CLI

	mu       sync.Mutex
	cleanups []func()
}

// Main runs the command, and exits.
func Main(run func(context.Context, *Lab) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	dir, err := os.MkdirTemp("", "nomad-lab-")
	if err == nil {
		err = (&Lab{Dir: dir}).Within(func(l *Lab) error { return run(ctx, l) })
		_ = os.RemoveAll(dir)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted, and cleaned up")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Within gives part a lab of its own, and ends what it started.
func (l *Lab) Within(part func(*Lab) error) error {
	inner := &Lab{Dir: l.Dir, CLI: l.CLI}
	defer func() {
		for _, cleanup := range slices.Backward(inner.cleanups) {
			cleanup()
		}
	}()
	return part(inner)
}

// Cleanup adds to what is done at the end.
func (l *Lab) Cleanup(cleanup func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cleanups = append(l.cleanups, cleanup)
}

// Build compiles the provider.
func (l *Lab) Build(ctx context.Context) (err error) {
	l.CLI, err = tfcli.Build(ctx, ".", l.Dir)
	return err
}

// Agent starts one.
func (l *Lab) Agent(ctx context.Context, options devnomad.Options) (*devnomad.Agent, error) {
	agent, err := devnomad.Start(ctx, options)
	if err == nil {
		l.Cleanup(agent.Stop)
	}
	return agent, err
}

// Proxy starts one.
func (l *Lab) Proxy(agent *devnomad.Agent) (*devnomad.Proxy, error) {
	proxy, err := devnomad.NewProxy(agent)
	if err == nil {
		l.Cleanup(proxy.Down)
	}
	return proxy, err
}

// Workspace makes one whose provider finds Nomad at the address, through the environment.
func (l *Lab) Workspace(address, config string) (*tfcli.Workspace, error) {
	dir, err := os.MkdirTemp(l.Dir, "workspace-")
	if err != nil {
		return nil, err
	}
	workspace, err := l.CLI.Workspace(dir, config)
	// A provider that is killed leaves its socket behind.
	workspace.Env = []string{"NOMAD_ADDR=" + address, "TMPDIR=" + l.Dir}
	return workspace, err
}

// InTurn stops at the first error.
func InTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
