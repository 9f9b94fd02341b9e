package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const registers = `^PUT /v1/jobs\?`

// atRegister crashes something while the nth register is under way.
func atRegister(n int, crash func()) devnomad.Fault {
	return devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		go crash()
		nomad.ServeHTTP(w, r)
	}).Nth(n).On(registers)
}

type killLeader struct{ updateAtFollower bool }

func (k killLeader) run(ctx context.Context, l *lab.Lab, random *rand.Rand) (string, error) {
	const jobs = 50
	leader, followers, err := threeServers(ctx, l)
	if err != nil {
		return "", err
	}
	entrance := leader
	if k.updateAtFollower {
		entrance = followers[0]
	}
	proxy, err := l.Proxy(entrance)
	if err != nil {
		return "", err
	}
	f, err := newFleet(l, followers[1], proxy.Address, "job", jobs)
	if err != nil {
		return "", err
	}
	count, version := 1, uint64(0)
	if k.updateAtFollower {
		count, version = scaledCount, 2
		if err := lab.InTurn(func() error { return f.deploy(ctx) }, f.scale); err != nil {
			return "", err
		}
	} else {
		f.set("fallback_addresses", fmt.Sprintf("[%q, %q]", followers[0].Address, followers[1].Address))
	}

	nth, killed := 5+random.IntN(30), make(chan struct{})
	proxy.Inject(atRegister(nth, func() { leader.Kill(); close(killed) }))
	if err := f.deploy(ctx); err != nil {
		return "", err
	}
	<-killed
	return fmt.Sprintf("killed at register %d of %d; the apply succeeded with one version for each job", nth, jobs), f.settled(ctx, count,
		version)
}

func threeServers(ctx context.Context, l *lab.Lab) (leader *devnomad.Agent, followers []*devnomad.Agent, err error) {
	var servers []*devnomad.Agent
	for options := (devnomad.Options{Servers: 3}); len(servers) < 3; options.Join = servers[0] {
		server, err := devnomad.New(ctx, options)
		if err != nil {
			return nil, nil, err
		}
		l.Cleanup(server.Stop)
		if err := server.Launch(); err != nil {
			return nil, nil, err
		}
		servers = append(servers, server)
	}
	for _, server := range servers {
		if err := server.Ready(ctx); err != nil {
			return nil, nil, err
		}
	}
	at := slices.IndexFunc(servers, (*devnomad.Agent).Leads)
	if at < 0 {
		return nil, nil, errors.New("no server leads")
	}
	leader = servers[at]
	return leader, slices.Delete(servers, at, at+1), nil
}

func killTerraform(ctx context.Context, l *lab.Lab, random *rand.Rand) (string, error) {
	const jobs = 20
	nomad, err := l.Agent(ctx, devnomad.Options{})
	if err != nil {
		return "", err
	}
	proxy, err := l.Proxy(nomad)
	if err != nil {
		return "", err
	}
	rounds := size(10, 1)
	for round := range rounds {
		f, err := newFleet(l, nomad, proxy.Address, fmt.Sprintf("round%d", round), jobs)
		if err != nil {
			return "", err
		}
		killedDeploy := func() error { return f.killedDeploy(ctx, proxy, 1+random.IntN(jobs)) }
		apply := func() error { return f.apply(ctx) }
		if err := lab.InTurn(killedDeploy, apply, f.scale, killedDeploy, apply, func() error {
			return f.settled(ctx, scaledCount, anyVersion)
		}); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%d creates and %[1]d updates of %d jobs killed; each next apply, with adopt_existing, converged and kept the counts",
		rounds, jobs), nil
}

// killedDeploy ends the CLI and its provider as a power cut would.
func (f *fleet) killedDeploy(ctx context.Context, proxy *devnomad.Proxy, nth int) error {
	f.rev++
	defer func() { f.killed = true }()
	return runKilled(ctx, f.Workspace, f.args(tfcli.Apply), proxy, func(kill func()) devnomad.Fault { return atRegister(nth, kill) })
}

// runKilled lets a fault choose the moment.
func runKilled(ctx context.Context, w *tfcli.Workspace, args []string, proxy *devnomad.Proxy, at func(kill func()) devnomad.Fault) error {
	before, err := os.ReadFile(w.StateFile())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	command := w.Command(ctx, args...)
	kill, group := tfcli.Killable(command), make(chan int, 1)
	proxy.Inject(at(func() { kill(<-group) }))
	defer proxy.Inject(nil)
	if err := command.Start(); err != nil {
		return err
	}
	group <- command.Process.Pid
	if err := command.Wait(); command.ProcessState.Exited() {
		return errors.Join(errEndedFirst, err)
	}
	return restoreTornState(w, before)
}

// restoreTornState does what a user has to. Terraform empties a local state file before each write, so a kill can leave it cut off.
func restoreTornState(w *tfcli.Workspace, before []byte) error {
	left, err := os.ReadFile(w.StateFile())
	if err != nil || json.Valid(left) {
		return err
	}
	return os.WriteFile(w.StateFile(), before, 0o600)
}

var errEndedFirst = errors.New("the apply ended before it was killed")
