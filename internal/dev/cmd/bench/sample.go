package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A sample is one run of the CLI. Its CPU time and memory are the provider's.
type sample struct{ seconds, cpuSeconds, requests, peakMB, stateKB float64 }

type samples []sample

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (all samples) median() sample {
	of := func(field func(sample) float64) float64 {
		var values []float64
		for _, s := range all {
			values = append(values, field(s))
		}
		return median(values)
	}
	return sample{
		of(func(s sample) float64 { return s.seconds }), of(func(s sample) float64 { return s.cpuSeconds }), of(func(s sample) float64 { return s.requests }),
		of(func(s sample) float64 { return s.peakMB }), of(func(s sample) float64 { return s.stateKB }),
	}
}

// A rig is a configuration on a server of its own. It talks to the server directly until it is sent through the proxy.
type rig struct {
	*tfcli.Workspace
	nomad *devnomad.Agent
	proxy *devnomad.Proxy
}

func newRig(ctx context.Context, l *lab.Lab, options devnomad.Options, config string) (r rig, err error) {
	if r.nomad, err = l.Agent(ctx, options); err != nil {
		return r, err
	}
	if r.proxy, err = l.Proxy(r.nomad); err != nil {
		return r, err
	}
	if r.Workspace, err = l.Workspace(r.nomad.Address, revVariable+config); err == nil {
		r = r.with("BENCH_USAGE=" + filepath.Join(r.Dir, "usage"))
	}
	return r, err
}

// with gives the same rig with one more environment variable.
func (r rig) with(variable string) rig {
	workspace := *r.Workspace
	workspace.Env = append(slices.Clone(workspace.Env), variable)
	r.Workspace = &workspace
	return r
}

func (r rig) throughProxy() rig { return r.with("NOMAD_ADDR=" + r.proxy.Address) }

func (r rig) measure(ctx context.Context, into *samples, args ...string) error {
	usageFile := filepath.Join(r.Dir, "usage")
	_ = os.Remove(usageFile)
	r.proxy.Requests()
	began := time.Now()
	if _, err := r.Run(ctx, args...); err != nil {
		return err
	}
	s := sample{seconds: time.Since(began).Seconds(), requests: float64(len(r.proxy.Requests()))}

	usage, err := os.ReadFile(usageFile)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(usage)) {
		var nanoseconds, peakKB float64
		if _, err := fmt.Sscan(line, &nanoseconds, &peakKB); err != nil {
			return err
		}
		s.cpuSeconds, s.peakMB = s.cpuSeconds+nanoseconds/1e9, max(s.peakMB, peakKB*1024/1e6)
	}
	state, err := os.Stat(r.StateFile())
	if err != nil {
		return err
	}
	s.stateKB = float64(state.Size()) / 1e3
	*into = append(*into, s)
	return nil
}
