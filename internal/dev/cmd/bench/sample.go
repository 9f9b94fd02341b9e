//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A sample is one run of the CLI. Its cpuSeconds and its memory are the provider's.
type sample struct{ seconds, cpuSeconds, cliCPUSeconds, requests, peakMB, stateKB float64 }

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
		of(func(s sample) float64 { return s.seconds }), of(func(s sample) float64 { return s.cpuSeconds }),
		of(func(s sample) float64 { return s.cliCPUSeconds }), of(func(s sample) float64 { return s.requests }),
		of(func(s sample) float64 { return s.peakMB }), of(func(s sample) float64 { return s.stateKB }),
	}
}

// cpuOfChildren counts those that have ended, with their own children.
func cpuOfChildren() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // The arguments are valid.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (r rig) measure(ctx context.Context, into *samples, args ...string) error {
	_ = os.Remove(r.usageFile)
	r.proxy.Requests()
	began, cpuBefore := time.Now(), cpuOfChildren()
	if _, err := r.Run(ctx, args...); err != nil {
		return err
	}
	s := sample{seconds: time.Since(began).Seconds(), requests: float64(len(r.proxy.Requests()))}

	usage, err := os.ReadFile(r.usageFile)
	if err != nil && r.usageFile != "" {
		return err
	}
	for line := range strings.Lines(string(usage)) {
		var nanoseconds, peakKB float64
		if _, err := fmt.Sscan(line, &nanoseconds, &peakKB); err != nil {
			return err
		}
		s.cpuSeconds, s.peakMB = s.cpuSeconds+nanoseconds/1e9, max(s.peakMB, peakKB*1024/1e6)
	}
	s.cliCPUSeconds = (cpuOfChildren() - cpuBefore).Seconds() - s.cpuSeconds
	state, err := os.Stat(r.stateFile)
	if err != nil {
		return err
	}
	s.stateKB = float64(state.Size()) / 1e3
	*into = append(*into, s)
	return nil
}
