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

func measureOutage(ctx context.Context, l *lab.Lab, jobs int) error {
	r, err := builds[0].newRig(ctx, l, devnomad.Options{}, jobsConfig("fleet", "hcl", jobs))
	if err != nil {
		return err
	}
	closed, err := devnomad.FreePort()
	if err != nil {
		return err
	}
	r.proxy.Inject(devnomad.Stall)
	var up, refusing, silent samples
	_, err = r.Run(ctx, tfcli.Apply...)
	for i := 0; i < *runs && err == nil; i++ {
		err = errors.Join(r.measure(ctx, &up, "plan"), r.throughProxy().measure(ctx, &silent, "plan"),
			r.with(fmt.Sprintf("NOMAD_ADDR=http://127.0.0.1:%d", closed)).measure(ctx, &refusing, "plan"))
	}
	if err != nil {
		return err
	}
	base := up.median().seconds
	fmt.Printf("A plan of %d jobs takes %.1f s with Nomad up, %.1f s more if it refuses connections, "+
		"and %.1f s more if it never answers.\n",
		jobs, base, refusing.median().seconds-base, silent.median().seconds-base)
	return nil
}
