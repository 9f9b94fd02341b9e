package main

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

func otherRegion(ctx context.Context, l *lab.Lab, _ *rand.Rand) (string, error) {
	east, err := l.Agent(ctx, devnomad.Options{Region: "east"})
	if err != nil {
		return "", err
	}
	west, err := l.Agent(ctx, devnomad.Options{Region: "west", Join: east})
	if err != nil {
		return "", err
	}
	// Enough jobs for the refresh to use the job list, and a namesake of each in the provider's own region.
	const jobs = 8
	away, err := newFleet(l, west, east.Address, "job", jobs)
	if err != nil {
		return "", err
	}
	namesakes, err := newFleet(l, east, east.Address, "job", jobs)
	if err != nil {
		return "", err
	}
	away.Env = append(away.Env, "NOMAD_REGION=east")
	away.set("region", "west")
	err = lab.InTurn(
		func() error { return errors.Join(namesakes.deploy(ctx), away.deploy(ctx)) }, away.scale,
		func() error { return away.deploy(ctx) },
		func() error { return away.settled(ctx, scaledCount, 2) },
		func() error { return away.destroy(ctx) },
		func() error { return namesakes.settled(ctx, 1, 0) })
	return "create, scale, update and destroy; jobs of the same names in the provider's region were untouched", err
}
