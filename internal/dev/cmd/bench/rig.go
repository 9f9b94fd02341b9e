//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A rig is a configuration on a server of its own. It talks to the server directly until it is sent through the proxy.
type rig struct {
	*tfcli.Workspace
	nomad *devnomad.Agent
	proxy *devnomad.Proxy
	// usageFile is empty for a build that reports none.
	usageFile string
	stateFile string
}

func (b build) newRig(ctx context.Context, l *lab.Lab, options devnomad.Options, config string) (r rig, err error) {
	r.nomad, err = l.Agent(ctx, options)
	if err != nil {
		return r, err
	}
	r.proxy, err = l.Proxy(r.nomad)
	if err != nil {
		return r, err
	}
	r.Workspace, err = l.Workspace(r.nomad.Address, revVariable+config)
	if err != nil {
		return r, err
	}
	r.CLI, r.stateFile = b.cli, r.StateFile()
	if options.ACL {
		r = r.with("NOMAD_TOKEN=" + devnomad.RootToken)
	}
	if b.isCheckout {
		r.usageFile = filepath.Join(r.Dir, "usage")
		r = r.with("BENCH_USAGE=" + r.usageFile)
	}
	return r, r.Write(sideFile, sideFileText)
}

// with gives the same rig with one more environment variable.
func (r rig) with(variable string) rig {
	workspace := *r.Workspace
	workspace.Env = append(slices.Clone(workspace.Env), variable)
	r.Workspace = &workspace
	return r
}

func (r rig) throughProxy() rig { return r.with("NOMAD_ADDR=" + r.proxy.Address) }

// asLimit takes what the plans echo: the "prior" state or the "proposed" one.
func (r rig) asLimit(echoed string) rig { return r.with("BENCH_ECHO=" + echoed) }

func (r rig) delayed(delay time.Duration) rig {
	if delay == 0 {
		return r
	}
	r.proxy.Inject(devnomad.Delay(delay))
	return r.throughProxy()
}

// fill applies each batch by itself and joins the states, because Terraform rewrites the whole state after each create.
func (r rig) fill(ctx context.Context, batches []string) error {
	var joined struct {
		Version   int               `json:"version"`
		Resources []json.RawMessage `json:"resources"`
	}
	for _, batch := range batches {
		if err := errors.Join(os.RemoveAll(r.StateFile()), r.Write("main.tf", revVariable+batch)); err != nil {
			return err
		}
		if _, err := r.Run(ctx, tfcli.Apply...); err != nil {
			return err
		}
		earlier := joined.Resources
		joined.Resources = nil
		state, err := os.ReadFile(r.StateFile())
		if err := errors.Join(err, json.Unmarshal(state, &joined)); err != nil {
			return err
		}
		joined.Resources = append(earlier, joined.Resources...)
	}
	state, err := json.MarshalIndent(joined, "", "  ")
	return errors.Join(err, r.Write("terraform.tfstate", string(state)), r.Write("main.tf", revVariable+strings.Join(batches, "")))
}
