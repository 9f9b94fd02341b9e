package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

const (
	racingJobs = 5
	// A scale that is not back within this time counts as lost.
	repairTime = 3 * time.Second
)

// A race deploys jobs while a loop scales each of them some 30 times a second.
type race struct {
	release string
	// except makes each deploy move another group's count, so that Nomad's PreserveCounts cannot be used.
	except bool
	// noLoss is for where Nomad has no race of its own.
	noLoss bool
}

type scaleTally struct{ made, repaired, lost atomic.Int64 }

func (r race) run(ctx context.Context, l *lab.Lab, random *rand.Rand) (string, error) {
	nomad, err := l.Agent(ctx, devnomad.Options{Release: r.release})
	if err != nil {
		return "", err
	}
	f, err := newFleet(l, nomad, nomad.Address, "race", racingJobs)
	if err != nil {
		return "", err
	}
	f.set("except", strconv.FormatBool(r.except))
	if err := f.deploy(ctx); err != nil {
		return "", err
	}

	var scales scaleTally
	scaling, stop := context.WithCancel(ctx)
	var scalers errgroup.Group
	for _, id := range f.ids {
		random := rand.New(rand.NewPCG(random.Uint64(), 0))
		scalers.Go(func() error { return scales.keepScaling(scaling, nomad, id, random) })
	}
	deploys := 0
	for ; deploys < size(1000, 50) && err == nil; deploys += racingJobs {
		err = f.deploy(ctx)
	}
	stop()
	err = errors.Join(err, scalers.Wait())
	if r.noLoss && scales.lost.Load() > 0 {
		err = errors.Join(err, errors.New("a scale was lost"))
	}
	return fmt.Sprintf("%d deploys against %d scales: %d overwritten and restored, %d lost",
		deploys, scales.made.Load(), scales.repaired.Load(), scales.lost.Load()), err
}

// keepScaling is the only one to choose the group's count, so any other count is the provider's doing.
func (s *scaleTally) keepScaling(ctx context.Context, nomad *devnomad.Agent, id string, random *rand.Rand) error {
	for step := 0; ctx.Err() == nil; step++ {
		count := 2 + step%50
		if err := nomad.Scale(id, scaledGroup, count); err != nil {
			return err
		}
		s.made.Add(1)
		time.Sleep(time.Duration(5+random.IntN(50)) * time.Millisecond)

		looks := 0
		waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), repairTime)
		err := devnomad.Until(waiting, func() error {
			looks++
			live, err := nomad.Job("", id)
			if err == nil && *live.LookupTaskGroup(scaledGroup).Count != count {
				err = errors.New("overwritten")
			}
			return err
		})
		cancel()
		if err != nil {
			s.lost.Add(1)
		} else if looks > 1 {
			s.repaired.Add(1)
		}
	}
	return nil
}
