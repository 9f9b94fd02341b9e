//go:build unix

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A step is one run of the CLI in the life of a configuration.
type step struct {
	name string
	// variable, unless it is empty, is set for this step and those after it.
	variable string
	args     []string
}

var (
	creation  = []step{{"create", "", tfcli.Apply}}
	wholeLife = []step{
		creation[0], {"edit one", "TF_VAR_rev=1", tfcli.Apply}, {"edit all", "TF_VAR_rev_of_all=1", tfcli.Apply},
		{"destroy", "", tfcli.Destroy},
	}
)

func measureFleets(ctx context.Context, l *lab.Lab, sizes []int, formats []string) error {
	printHead(withLatency + " and remote state")
	for _, jobs := range sizes {
		for _, format := range formats {
			fleet := life{
				name: fmt.Sprintf("%d × %s job", jobs, format), config: jobsConfig("fleet", format, jobs), steps: wholeLife,
				isRemote: true, hasWriteOnly: format == "vars_wo",
			}
			if err := fleet.compare(ctx, l); err != nil {
				return err
			}
		}
	}
	return nil
}

const objectsConfig = `
resource "nomad_variable" "mixed" {
  count = %[1]d
  path  = "nomad/jobs/mixed-${count.index}"
  items = { api_key = sha256(count.index) }
}

resource "nomad_acl_policy" "mixed" {
  count     = %[1]d
  name      = "mixed-${count.index}"
  rules_hcl = "namespace \"default\" { policy = \"read\" }"
}
`

func measureMixed(ctx context.Context, l *lab.Lab, each int) error {
	printHead(withLatency)
	config := jobsConfig("mixed", "hcl", each) + fmt.Sprintf(objectsConfig, each)
	name := fmt.Sprintf("%d each of jobs, variables and policies", each)
	return life{name: name, config: config, options: withACLs, steps: creation}.compare(ctx, l)
}

// A life is what happens to a configuration, on a server of its own.
type life struct {
	name, config string
	options      devnomad.Options
	steps        []step
	// isRemote puts the state behind the http backend whenever Nomad is distant.
	isRemote bool
	// hasWriteOnly leaves out the limit, which would echo such a value into the state.
	hasWriteOnly bool
}

// A runner is a build that lives a life, with the timings of each step.
type runner struct {
	build
	name    string
	isLimit bool
	steps   []timings
}

func (f life) runners() []runner {
	all := []runner{{build: builds[0]}}
	if *withLimit && !f.hasWriteOnly {
		all = append(all, runner{build: builds[0], name: "the limit", isLimit: true})
	}
	if len(builds) > 1 {
		all = append(all, runner{build: builds[1], name: *against})
	}
	for i := range all {
		all[i].steps = make([]timings, len(f.steps))
	}
	return all
}

// compare lets the builds take turns, so that a slow spell of the machine hits both.
func (f life) compare(ctx context.Context, l *lab.Lab) error {
	runners := f.runners()
	for range *runs {
		for _, delay := range delays {
			for _, one := range runners {
				if err := l.Within(func(l *lab.Lab) error { return f.measure(ctx, l, one, delay) }); err != nil {
					return err
				}
			}
		}
	}
	for i, step := range f.steps {
		ours := runners[0].steps[i]
		printRow(f.name+": "+step.name, ours)
		for _, rival := range runners[1:] {
			printRival(rival.name, rival.steps[i], ours)
		}
	}
	return nil
}

func (f life) measure(ctx context.Context, l *lab.Lab, one runner, delay time.Duration) error {
	r, err := one.newRig(ctx, l, f.options, f.config)
	if err == nil && f.isRemote && delay > 0 {
		r, err = r.withRemoteState(ctx, l)
	}
	if err != nil {
		return err
	}
	if one.isLimit {
		r = r.asLimit("proposed")
	}
	r = r.delayed(delay)
	for i, step := range f.steps {
		if step.variable != "" {
			r = r.with(step.variable)
		}
		if err := r.measure(ctx, one.steps[i].at(delay), step.args...); err != nil {
			return err
		}
	}
	return nil
}
