package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

// A requestFault hits each request of a create, an update and a destroy in turn.
type requestFault struct {
	name  string
	fault devnomad.Fault
}

var requestFaults = []requestFault{
	{"reset before delivery", devnomad.ResetBefore},
	{"reset after delivery", devnomad.ResetAfter},
	{"429", devnomad.Page(http.StatusTooManyRequests)},
	{"502", devnomad.Page(http.StatusBadGateway)},
	{"503", devnomad.Page(http.StatusServiceUnavailable)},
	{"HTML 404", devnomad.Page(http.StatusNotFound)},
	{"HTML 200", devnomad.Page(http.StatusOK)},
	{"cut-off body", devnomad.CutOff},
	{"stall", devnomad.Stall},
}

func (r requestFault) run(ctx context.Context, l *lab.Lab, random *rand.Rand) (string, error) {
	nomad, err := l.Agent(ctx, devnomad.Options{})
	if err != nil {
		return "", err
	}
	unharmed, err := r.life(ctx, l, nomad, 0)
	if err != nil {
		return "", err
	}
	positions := random.Perm(max(unharmed[0], unharmed[1], unharmed[2]))
	var lives errgroup.Group
	var hits atomic.Int64
	for _, position := range positions[:size(len(positions), 2)] {
		lives.Go(func() error {
			requests, err := r.life(ctx, l, nomad, position+1)
			hits.Add(runsHit(requests[:], position))
			if err != nil {
				return fmt.Errorf("at request %d: %w", position+1, err)
			}
			return nil
		})
	}
	err = lives.Wait()
	return fmt.Sprintf("%d runs hit; each succeeded, kept the count and made one version", hits.Load()), err
}

// runsHit counts the runs that made enough requests to reach the position, which is counted from 0.
func runsHit(requests []int, position int) (hit int64) {
	for _, made := range requests {
		if made > position {
			hit++
		}
	}
	return hit
}

// life fails the nth request of each operation, and counts the requests of each.
func (r requestFault) life(ctx context.Context, l *lab.Lab, nomad *devnomad.Agent, nth int) (requests [3]int, err error) {
	proxy, err := l.Proxy(nomad)
	if err != nil {
		return requests, err
	}
	f, err := newFleet(l, nomad, proxy.Address, fmt.Sprintf("at%d", nth), 1)
	if err != nil {
		return requests, err
	}
	harmed := func(operation int, run func(context.Context) error) func() error {
		return func() error {
			proxy.Requests()
			proxy.Inject(r.fault.Nth(nth))
			defer proxy.Inject(nil)
			err := run(ctx)
			requests[operation] = len(proxy.Requests())
			return err
		}
	}
	err = lab.InTurn(
		harmed(0, f.deploy), func() error { return f.settled(ctx, 1, 0) },
		f.scale, harmed(1, f.deploy), func() error { return f.settled(ctx, scaledCount, 2) },
		harmed(2, f.destroy))
	return requests, err
}
