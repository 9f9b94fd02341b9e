//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const smallJobs = `
resource "nomad_job" "small" {
  count   = %d
  jobspec = <<-EOT
    job "small-${count.index}" {
      group "web" {
        task "server" {
          driver = "docker"
          config { image = "registry.invalid/web:1.2.3" }
        }
      }
    }
  EOT
}`

// measureState takes the state after a refresh, which is how it is saved most of the time.
func measureState(ctx context.Context, l *lab.Lab) error {
	const jobs = 20
	for i, name := range []string{"the checkout", *against}[:len(builds)] {
		r, err := builds[i].newRig(ctx, l, devnomad.Options{}, fmt.Sprintf(smallJobs, jobs))
		if err != nil {
			return err
		}
		var applies samples
		for range 2 {
			if err := r.measure(ctx, &applies, tfcli.Apply...); err != nil {
				return err
			}
		}
		state, err := os.ReadFile(r.StateFile())
		if err != nil {
			return err
		}
		perJob := func(part *regexp.Regexp) float64 {
			return float64(len(bytes.Join(part.FindAll(state, -1), nil))) / jobs / 1e3
		}
		fmt.Printf("With %s, a job of one task takes %.2f kB of the state: "+
			"%.2f kB for its sensitive paths, and %.2f kB of private state.\n",
			name, applies[1].stateKB/jobs, perJob(sensitivePaths), perJob(privateState))
	}
	return nil
}

var (
	sensitivePaths = regexp.MustCompile(`(?s)"sensitive_attributes": \[.*?\n {10}\]`)
	privateState   = regexp.MustCompile(`"private": "[^"]*"`)
)

const heredocJob = `
job "large" {
  meta { rev = "REV" }
  group "web" {
    task "server" {
      driver = "docker"
      config { image = "registry.invalid/web:1.2.3" }
      template {
        destination = "local/hosts"
        data        = <<-EOT
%s        EOT
      }
    }
  }
}`

func withHeredoc(size int) string {
	const line = "          192.0.2.1 a-name-of-ordinary-length.hosts.invalid # one line of many\n"
	return fmt.Sprintf(heredocJob, strings.Repeat(line, size/len(line)))
}

const heredocConfig = `
resource "nomad_job" "large" {
  jobspec = replace(file("large.nomad.hcl"), "REV", var.rev)
}`

// measureHeredocs edits one line of a jobspec, so that both the old and the new text have to be read.
func measureHeredocs(ctx context.Context, l *lab.Lab) error {
	var cpuSeconds []float64
	for _, size := range []int{500e3, 5e6} {
		r, err := builds[0].newRig(ctx, l, devnomad.Options{}, heredocConfig)
		if err != nil {
			return err
		}
		var applies samples
		err = lab.InTurn(
			func() error { return r.Write("large.nomad.hcl", withHeredoc(size)) },
			func() error { return r.measure(ctx, &applies, tfcli.Apply...) },
			func() error { return r.with("TF_VAR_rev=1").measure(ctx, &applies, tfcli.Apply...) })
		if err != nil {
			return err
		}
		cpuSeconds = append(cpuSeconds, applies[1].cpuSeconds)
	}
	fmt.Printf("An edit beside a heredoc takes %.2f s of the provider's CPU time at 500 kB, and %.2f s at 5 MB: %.1f times as much.\n",
		cpuSeconds[0], cpuSeconds[1], cpuSeconds[1]/cpuSeconds[0])
	return nil
}

const largeJobs = 64

// measureLargeJobspecs plans the create of many jobs, whose parsed texts do not all fit into the provider's cache.
func measureLargeJobspecs(ctx context.Context, l *lab.Lab) error {
	var tasks strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&tasks, "task \"t%d\" {\n  driver = \"docker\"\n  config { image = \"registry.invalid/web:1.2.3\" }\n}\n", i)
	}
	config := fmt.Sprintf(`
resource "nomad_job" "large" {
  count   = %d
  jobspec = replace(file("large.nomad.hcl"), "\"large\"", "\"large-${count.index}\"")
}`, largeJobs)
	for _, jobspec := range []struct{ about, text string }{
		{"a heredoc of 500 kB", withHeredoc(500e3)},
		{"1,000 tasks", "job \"large\" {\ngroup \"web\" {\n" + tasks.String() + "}\n}\n"},
	} {
		// Nomad would need minutes for these, so the plan goes without it.
		r, err := builds[0].newRig(ctx, l, devnomad.Options{}, config)
		if err != nil {
			return err
		}
		r.proxy.Down()
		var plans samples
		err = lab.InTurn(
			func() error {
				return errors.Join(r.Write("large.nomad.hcl", jobspec.text), r.Write("terraform.tfstate", ""))
			},
			func() error { return r.throughProxy().measure(ctx, &plans, "plan") })
		if err != nil {
			return err
		}
		fmt.Printf("The plan of %d new jobs with %s each takes %.1f s of the provider's CPU time, and %.0f MB.\n",
			largeJobs, jobspec.about, plans[0].cpuSeconds, plans[0].peakMB)
	}
	return nil
}
