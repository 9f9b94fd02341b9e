package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const latency = 50 * time.Millisecond

type life struct{ create, plan, limit, edit, destroy samples }

func measureFleets(ctx context.Context, l *lab.Lab, sizes []int, formats []string) error {
	fmt.Printf("| Jobs | Form | Operation | Direct | With %s | Requests | Peak memory | State |\n|--:|---|---|--:|--:|--:|--:|--:|\n", latency)
	for _, jobs := range sizes {
		for _, format := range formats {
			var direct, distant life
			for range *runs {
				config := jobsConfig("fleet", format, jobs)
				err := errors.Join(
					l.Within(func(l *lab.Lab) error { return direct.measure(ctx, l, config, 0) }),
					l.Within(func(l *lab.Lab) error { return distant.measure(ctx, l, config, latency) }))
				if err != nil {
					return err
				}
			}
			row := func(operation string, direct, distant samples, notes [2]string) {
				near, far := direct.median(), distant.median()
				fmt.Printf("| %d | %s | %s | %.2f s%s | %.2f s%s | %.0f | %.0f MB | %.0f kB |\n",
					jobs, format, operation, near.seconds, notes[0], far.seconds, notes[1], far.requests, max(near.peakMB, far.peakMB), near.stateKB)
			}
			row("create", direct.create, distant.create, [2]string{})
			row("plan", direct.plan, distant.plan, [2]string{direct.ratio(), distant.ratio()})
			row("plan: the limit", direct.limit, distant.limit, [2]string{})
			row("edit one", direct.edit, distant.edit, [2]string{})
			row("destroy", direct.destroy, distant.destroy, [2]string{})
		}
	}
	return nil
}

func (f *life) ratio() string {
	return fmt.Sprintf(" (%.2f×)", f.plan.median().seconds/f.limit.median().seconds)
}

func (f *life) measure(ctx context.Context, l *lab.Lab, config string, latency time.Duration) error {
	r, err := newRig(ctx, l, devnomad.Options{}, config)
	if err != nil {
		return err
	}
	if latency > 0 {
		r.proxy.Inject(devnomad.Delay(latency))
		r = r.throughProxy()
	}
	edited := r.with("TF_VAR_rev=1")
	return lab.InTurn(
		func() error { return r.measure(ctx, &f.create, tfcli.Apply...) },
		func() error { return f.measurePlans(ctx, r, 3) },
		func() error { return edited.measure(ctx, &f.edit, tfcli.Apply...) },
		func() error { return edited.measure(ctx, &f.destroy, tfcli.Destroy...) })
}

// measurePlans alternates with the limit, so that a slow spell of the machine hits both.
func (f *life) measurePlans(ctx context.Context, r rig, times int) (err error) {
	for i := 0; i < times && err == nil; i++ {
		err = errors.Join(r.measure(ctx, &f.plan, tfcli.PlanNothing...), r.with("BENCH_ECHO=1").measure(ctx, &f.limit, tfcli.PlanNothing...))
	}
	return err
}
