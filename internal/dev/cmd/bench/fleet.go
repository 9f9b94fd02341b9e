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
	printHead()
	for _, jobs := range sizes {
		for _, format := range formats {
			fleet := life{fmt.Sprintf("%d × %s job", jobs, format), jobsConfig("fleet", format, jobs), devnomad.Options{}, wholeLife}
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
	printHead()
	config := jobsConfig("mixed", "hcl", each) + fmt.Sprintf(objectsConfig, each)
	return life{fmt.Sprintf("%d each of jobs, variables and policies", each), config, withACLs, creation}.compare(ctx, l)
}

// A life is what happens to a configuration, on a server of its own.
type life struct {
	name, config string
	options      devnomad.Options
	steps        []step
}

// compare lets the builds take turns, so that a slow spell of the machine hits both.
func (f life) compare(ctx context.Context, l *lab.Lab) error {
	byBuild := make([][]timings, len(builds))
	for i := range builds {
		byBuild[i] = make([]timings, len(f.steps))
	}
	for range *runs {
		for _, delay := range delays {
			for i, build := range builds {
				if err := l.Within(func(l *lab.Lab) error { return f.measure(ctx, l, build, delay, byBuild[i]) }); err != nil {
					return err
				}
			}
		}
	}
	for i, step := range f.steps {
		printRow(f.name+": "+step.name, byBuild[0][i])
		if len(builds) > 1 {
			printRival(*against, byBuild[1][i], byBuild[0][i])
		}
	}
	return nil
}

func (f life) measure(ctx context.Context, l *lab.Lab, b build, delay time.Duration, into []timings) error {
	r, err := b.newRig(ctx, l, f.options, f.config)
	if err != nil {
		return err
	}
	r = r.delayed(delay)
	for i, step := range f.steps {
		if step.variable != "" {
			r = r.with(step.variable)
		}
		if err := r.measure(ctx, into[i].at(delay), step.args...); err != nil {
			return err
		}
	}
	return nil
}
