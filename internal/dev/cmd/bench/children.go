package main

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const children = 5000

func measureChildren(ctx context.Context, l *lab.Lab, jobs int) error {
	r, err := newRig(ctx, l, devnomad.Options{}, jobsConfig("fleet", "hcl", jobs))
	if err != nil {
		return err
	}
	var crowded life
	err = lab.InTurn(
		func() error { return dispatch(ctx, r.nomad) },
		func() error { _, err := r.Run(ctx, tfcli.Apply...); return err },
		func() error { return crowded.measurePlans(ctx, r.throughProxy(), 3**runs) })
	if err != nil {
		return err
	}
	plan := crowded.plan.median()
	fmt.Printf("Beside %d dispatched jobs, a plan of %d takes %.2f s%s and %.0f requests.\n", children, jobs, plan.seconds, crowded.ratio(), plan.requests)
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
