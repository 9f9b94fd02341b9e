//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// The fleet whose plans are measured, in batches.
const (
	plannedBatches = 10
	batchSize      = 50
)

func measurePlans(ctx context.Context, l *lab.Lab, formats []string) error {
	printHead(withLatency)
	for _, format := range formats {
		var batches []string
		for i := range plannedBatches {
			batches = append(batches, jobsConfig(fmt.Sprintf("batch%d", i), format, batchSize))
		}
		name := fmt.Sprintf("%d × %s job: plan", plannedBatches*batchSize, format)
		if err := l.Within(func(l *lab.Lab) error { return comparePlans(ctx, l, name, devnomad.Options{}, batches) }); err != nil {
			return err
		}
	}
	return nil
}

// comparePlans alternates with the limit and the other build, so that a slow spell of the machine hits all.
func comparePlans(ctx context.Context, l *lab.Lab, name string, options devnomad.Options, batches []string) error {
	var rigs []rig
	for _, b := range builds {
		r, err := b.newRig(ctx, l, options, "")
		if err == nil {
			err = r.fill(ctx, batches)
		}
		if err != nil {
			return err
		}
		rigs = append(rigs, r)
	}
	rigs = append(rigs, rigs[0].asLimit("prior"))
	all := make([]timings, len(rigs))
	for range planRuns() {
		for _, delay := range delays {
			for i, r := range rigs {
				if err := r.delayed(delay).measure(ctx, all[i].at(delay), tfcli.PlanNothing...); err != nil {
					return err
				}
			}
		}
	}
	printRow(name, all[0])
	printRival("the limit", all[len(all)-1], all[0])
	if len(builds) > 1 {
		printRival(*against, all[1], all[0])
	}
	return nil
}

func planRuns() int { return 2**runs - 1 }

const (
	lookedUpJobs = 10
	lookups      = 100
)

func measureLookups(ctx context.Context, l *lab.Lab) error {
	r, err := builds[0].newRig(ctx, l, devnomad.Options{}, jobsConfig("fleet", "hcl", lookedUpJobs))
	if err != nil {
		return err
	}
	config := fmt.Sprintf("data \"nomad_job_count\" \"all\" {\n  count = %d\n  job_id = \"fleet-${count.index %% %d}\"\n}\n",
		lookups, lookedUpJobs)
	_, err = r.Run(ctx, tfcli.Apply...)
	err = errors.Join(err, r.Write("main.tf", config), r.Write("terraform.tfstate", ""))
	var plans samples
	for i := 0; i < planRuns() && err == nil; i++ {
		err = r.delayed(latency).measure(ctx, &plans, tfcli.PlanNothing...)
	}
	if err == nil {
		plan := plans.median()
		fmt.Printf("A plan with %d lookups of the counts of %d jobs takes %.2f s with %s, and %.0f requests.\n",
			lookups, lookedUpJobs, plan.seconds, latency, plan.requests)
	}
	return err
}
