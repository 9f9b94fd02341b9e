//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const children = 5000

func measureChildren(ctx context.Context, l *lab.Lab, jobs int) error {
	r, err := builds[0].newRig(ctx, l, devnomad.Options{}, jobsConfig("fleet", "hcl", jobs))
	if err != nil {
		return err
	}
	err = dispatch(ctx, r.nomad)
	if err == nil {
		_, err = r.Run(ctx, tfcli.Apply...)
	}
	var plans, limits samples
	for i := 0; i < planRuns() && err == nil; i++ {
		err = errors.Join(r.throughProxy().measure(ctx, &plans, tfcli.PlanNothing...),
			r.asLimit("prior").measure(ctx, &limits, tfcli.PlanNothing...))
	}
	if err != nil {
		return err
	}
	plan := plans.median()
	fmt.Printf("Beside %d dispatched jobs, a plan of %d takes %.2f times the limit, and %.0f requests.\n",
		children, jobs, plan.seconds/limits.median().seconds, plan.requests)
	return nil
}

func dispatch(ctx context.Context, nomad *devnomad.Agent) error {
	parent := api.NewBatchJob("parent", "parent", "", 50).AddTaskGroup(api.NewTaskGroup("g", 1).AddTask(api.NewTask("t", "exec")))
	parent.ParameterizedJob = &api.ParameterizedJobConfig{}
	options := (&api.WriteOptions{}).WithContext(ctx)
	_, _, err := nomad.API.Jobs().Register(parent, options)
	for i := 0; i < children && err == nil; i++ {
		_, _, err = nomad.API.Jobs().Dispatch("parent", nil, nil, "", options)
	}
	return err
}
