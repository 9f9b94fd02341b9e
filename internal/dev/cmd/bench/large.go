package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const (
	batchSize = 500
	batches   = 10
)

// measureLarge creates the jobs in batches and joins their states, because Terraform rewrites the whole state after each create.
func measureLarge(ctx context.Context, l *lab.Lab) error {
	r, err := newRig(ctx, l, devnomad.Options{}, "")
	if err != nil {
		return err
	}
	var small, large samples
	var joined struct {
		Version   int               `json:"version"`
		Resources []json.RawMessage `json:"resources"`
	}
	config := revVariable
	for batch := range batches {
		block := jobsConfig(fmt.Sprintf("batch%d", batch), "hcl", batchSize)
		config += block
		if err := errors.Join(os.RemoveAll(r.StateFile()), r.Write("main.tf", revVariable+block)); err != nil {
			return err
		}
		_, err := r.Run(ctx, tfcli.Apply...)
		for i := 0; batch == 0 && i < *runs && err == nil; i++ {
			err = r.throughProxy().measure(ctx, &small, tfcli.PlanNothing...)
		}
		earlier := joined.Resources
		joined.Resources = nil
		state, readErr := os.ReadFile(r.StateFile())
		if err := errors.Join(err, readErr, json.Unmarshal(state, &joined)); err != nil {
			return err
		}
		joined.Resources = append(earlier, joined.Resources...)
	}
	state, err := json.Marshal(joined)
	if err := errors.Join(err, r.Write("terraform.tfstate", string(state)), r.Write("main.tf", config)); err != nil {
		return err
	}
	if err := r.throughProxy().measure(ctx, &large, tfcli.PlanNothing...); err != nil {
		return err
	}
	few, many := small.median().cpuSeconds/batchSize*1e3, large[0].cpuSeconds/(batches*batchSize)*1e3
	fmt.Printf("A plan of %d jobs takes %.0f s, %.0f requests and %.0f MB. The provider's CPU time per job is %.2f ms, which is %.2f times that at %d.\n",
		batches*batchSize, large[0].seconds, large[0].requests, large[0].peakMB, many, many/few, batchSize)
	return nil
}
