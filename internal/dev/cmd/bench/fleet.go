package main

import (
	"context"
	"fmt"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A life is what happens to a fleet of jobs under one build.
type life struct{ create, edit, destroy timings }

func measureFleets(ctx context.Context, l *lab.Lab, sizes []int, formats []string) error {
	printHead()
	for _, jobs := range sizes {
		for _, format := range formats {
			config, lives := jobsConfig("fleet", format, jobs), make([]life, len(builds))
			// The builds take turns, so that a slow spell of the machine hits both.
			for range *runs {
				for _, delay := range delays {
					for i, build := range builds {
						if err := l.Within(func(l *lab.Lab) error { return lives[i].measure(ctx, l, build, config, delay) }); err != nil {
							return err
						}
					}
				}
			}
			ours, other := lives[0], lives[len(lives)-1]
			for _, row := range []struct {
				operation   string
				ours, other timings
			}{{"create", ours.create, other.create}, {"edit one", ours.edit, other.edit}, {"destroy", ours.destroy, other.destroy}} {
				printRow(fmt.Sprintf("%d × %s job: %s", jobs, format, row.operation), row.ours)
				if len(lives) > 1 {
					printRival(*against, row.other, row.ours)
				}
			}
		}
	}
	return nil
}

func (f *life) measure(ctx context.Context, l *lab.Lab, b build, config string, delay time.Duration) error {
	r, err := b.newRig(ctx, l, devnomad.Options{}, config)
	if err != nil {
		return err
	}
	r = r.delayed(delay)
	edited := r.with("TF_VAR_rev=1")
	return lab.InTurn(
		func() error { return r.measure(ctx, f.create.at(delay), tfcli.Apply...) },
		func() error { return edited.measure(ctx, f.edit.at(delay), tfcli.Apply...) },
		func() error { return edited.measure(ctx, f.destroy.at(delay), tfcli.Destroy...) })
}
