package main

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfcli"
)

const children = 5000

func measureChildren(ctx context.Context, l *lab.Lab, jobs int) error {
	r, err := newRig(ctx, l, devnomad.Options{}, jobsConfig("fleet", "hcl", jobs))
	if err != nil {
		return err
	}
	var without, with samples
	plans := func(into *samples) func() error {
		return func() (err error) {
			for i := 0; i < 3**runs && err == nil; i++ {
				err = r.throughProxy().measure(ctx, into, tfcli.PlanNothing...)
			}
			return err
		}
	}
	err = lab.InTurn(
		func() error { _, err := r.Run(ctx, tfcli.Apply...); return err },
		plans(&without), func() error { return dispatch(ctx, r.nomad) }, plans(&with))
	if err != nil {
		return err
	}
	fmt.Printf("A plan of %d jobs takes %.2f s, and %.2f s with %.0f requests once the cluster also holds %d dispatched jobs.\n",
		jobs, without.median().seconds, with.median().seconds, with.median().requests, children)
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
