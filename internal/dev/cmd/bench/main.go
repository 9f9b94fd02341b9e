// Bench measures real Terraform against a real Nomad, and prints tables of medians.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

var (
	sizes   = flag.String("jobs", "1,50,500", "the numbers of jobs")
	formats = flag.String("formats", "hcl,json", "the forms of the jobspec")
	runs    = flag.Int("runs", 3, "how often each operation runs; a plan runs three times as often")
	parts   = flag.String("parts", "fleet,outage,children,rollout", `what to measure; "large" adds a plan of 5,000 jobs`)
)

func main() {
	flag.Parse()
	lab.Main(run)
}

func run(ctx context.Context, l *lab.Lab) error {
	var jobs []int
	for text := range strings.SplitSeq(*sizes, ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size < 1 || *runs < 1 {
			return errors.New("-jobs takes positive numbers with commas between them, and -runs a positive number")
		}
		jobs = append(jobs, size)
	}
	var err error
	if l.CLI, err = tfcli.Build(ctx, "./internal/dev/cmd/bench/plugin", l.Dir); err != nil {
		return err
	}
	fmt.Printf("%s %s on %s/%s with %d cores\n\n", l.CLI.Name, l.CLI.Version, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())

	for name := range strings.SplitSeq(*parts, ",") {
		part := map[string]func(*lab.Lab) error{
			"fleet":    func(l *lab.Lab) error { return measureFleets(ctx, l, jobs, strings.Split(*formats, ",")) },
			"outage":   func(l *lab.Lab) error { return measureOutage(ctx, l, slices.Max(jobs)) },
			"children": func(l *lab.Lab) error { return measureChildren(ctx, l, slices.Max(jobs)) },
			"rollout":  func(l *lab.Lab) error { return measureRollout(ctx, l) },
			"large":    func(l *lab.Lab) error { return measureLarge(ctx, l) },
		}[name]
		if part == nil {
			return fmt.Errorf("there is no part %q; see -help", name)
		}
		if err := l.Within(part); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}
