//go:build unix

package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const rotationConfig = `
resource "nomad_node_group" "workers" {
  filter    = "Meta.generation == \"${var.rev}\""
  min_ready = %d
  drain { max_parallel = 10 }
  lifecycle { create_before_destroy = true }
}`

// measureRotation has real drains of simulated nodes, on which nothing runs.
func measureRotation(ctx context.Context, l *lab.Lab, size int) error {
	r, err := builds[0].newRig(ctx, l, devnomad.Options{Config: devnomad.NoHeartbeats}, fmt.Sprintf(rotationConfig, size))
	if err != nil {
		return err
	}
	var took time.Duration
	for _, generation := range []string{"1", "2"} {
		for i := range size {
			if _, err := r.nomad.SimulateNode(ctx, fmt.Sprint("node-", i), map[string]string{"generation": generation}); err != nil {
				return err
			}
		}
		r.proxy.Requests()
		began := time.Now()
		if _, err := r.throughProxy().with("TF_VAR_rev="+generation).Run(ctx, tfcli.Apply...); err != nil {
			return err
		}
		took = time.Since(began)
	}
	var writes, ofOneNode, lists int
	for _, request := range r.proxy.Requests() {
		switch {
		case !strings.HasPrefix(request, "GET "):
			writes++
		case strings.HasPrefix(request, "GET /v1/node/"):
			ofOneNode++
		default:
			lists++
		}
	}
	fmt.Printf("A rotation of %d nodes, 10 at a time: %.0f s, %d writes, %d lists, and %d reads of a single node.\n",
		size, took.Seconds(), writes, lists, ofOneNode)
	return nil
}
