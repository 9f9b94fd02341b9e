//go:build unix

// Plugin is the provider as the benchmark runs it: it reports its own use of the machine when it ends.
//
// With BENCH_ECHO set it is the limit instead: the same schema and process settings, but no work.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime/pprof"
	"syscall"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/provider"
)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	if prefix := os.Getenv("BENCH_PROFILE"); prefix != "" {
		profile, err := os.Create(fmt.Sprintf("%s.%d", prefix, os.Getpid()))
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		heap, err := os.Create(profile.Name() + ".heap")
		if err != nil {
			return err
		}
		defer func() { _ = pprof.WriteHeapProfile(heap) }() // It shows what the last collection has left.
	}
	provider.TuneProcess()
	server := provider.NewServer("bench")
	if echoed := os.Getenv("BENCH_ECHO"); echoed != "" {
		server = echo{Server: server, plansProposed: echoed == "proposed"}
	}
	return errors.Join(tf6server.Serve(provider.Address, func() tfprotov6.ProviderServer { return server }), report())
}

// report adds a line with the CPU time in nanoseconds and the peak memory in kB.
func report() error {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return err
	}
	// On Linux, Maxrss starts at the size of the CLI that launched us.
	peak := fmt.Sprint(usage.Maxrss >> 10)
	if status, err := os.ReadFile("/proc/self/status"); err == nil {
		peak = string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1])
	}
	file, err := os.OpenFile(os.Getenv("BENCH_USAGE"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, usage.Utime.Nano()+usage.Stime.Nano(), peak)
	return errors.Join(err, file.Close())
}

type echo struct {
	provider.Server
	// plansProposed is for applies. Without it, each plan is empty.
	plansProposed bool
}

func (echo) ValidateResourceConfig(
	context.Context, *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (echo) UpgradeResourceState(
	_ context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
}

func (echo) ReadResource(_ context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, NewIdentity: req.CurrentIdentity, Private: req.Private}, nil
}

func (e echo) PlanResourceChange(
	_ context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	planned := req.PriorState
	if e.plansProposed {
		planned = req.ProposedNewState
	}
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: planned, PlannedIdentity: req.PriorIdentity, PlannedPrivate: req.PriorPrivate,
	}, nil
}

func (echo) ApplyResourceChange(
	_ context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return &tfprotov6.ApplyResourceChangeResponse{NewState: req.PlannedState, NewIdentity: req.PlannedIdentity}, nil
}
