//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const rolloutConfig = `
resource "nomad_job" "web" {
  detach  = false
  jobspec = <<-EOT
    job "web" {
      meta { rev = "${var.rev}" }
      group "web" {
        update { min_healthy_time = "1s" }
        task "server" {
          driver = "raw_exec"
          config {
            command = "/bin/sleep"
            args    = ["3600"]
          }
        }
      }
    }
  EOT
}`

func measureRollout(ctx context.Context, l *lab.Lab) error {
	r, err := builds[0].newRig(ctx, l, devnomad.Options{Client: true}, rolloutConfig)
	if err != nil {
		return err
	}
	var lags []float64
	for version := range uint64(3 * *runs) {
		var healthy time.Time
		watched := make(chan error, 1)
		go func() {
			err := awaitHealthy(ctx, r.nomad, version)
			healthy = time.Now()
			watched <- err
		}()
		if _, err := r.with(fmt.Sprintf("TF_VAR_rev=%d", version)).Run(ctx, tfcli.Apply...); err != nil {
			return err
		}
		ended := time.Now()
		if err := <-watched; err != nil {
			return err
		}
		lags = append(lags, ended.Sub(healthy).Seconds())
	}
	fmt.Printf("From a healthy deployment to the end of apply: %.2f s, and at most %.2f s in %d rollouts.\n",
		median(lags), slices.Max(lags), len(lags))
	return nil
}

// awaitHealthy learns of Nomad's verdict through a blocking query of its own.
func awaitHealthy(ctx context.Context, nomad *devnomad.Agent, version uint64) error {
	for options := (&api.QueryOptions{}).WithContext(ctx); ; {
		deployment, meta, err := nomad.API.Jobs().LatestDeployment("web", options)
		if err != nil {
			return errors.Join(errors.New("watching the deployment"), err)
		}
		if deployment != nil && deployment.JobVersion == version && deployment.Status == api.DeploymentStatusSuccessful {
			return nil
		}
		options.WaitIndex = meta.LastIndex
	}
}
