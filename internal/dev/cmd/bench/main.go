//go:build unix

// Bench measures real Terraform against a real Nomad, and prints tables of medians.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

var (
	sizes = flag.String("jobs", "1,200",
		`the numbers of jobs for "fleet"; "outage", "children", "nodes" and "functions" take the largest, and "mixed" half of it`)
	formats = flag.String("formats", "",
		`the forms of the jobspec: hcl, json, file and vars_wo (default: hcl for "fleet", and all for "plans")`)
	runs  = flag.Int("runs", 3, "how often each operation runs; a plan runs about twice as often")
	parts = flag.String("parts", "platform,plans,fleet,mixed,state,heredoc,lookups,outage,children,rollout,nodes,functions",
		`what to measure; "large" adds a plan of ten times the platform, and "jobspecs" one of 64 large jobs`)
	withLimit = flag.Bool("limit", true, `whether "fleet" and "mixed" also run a provider that does nothing`)
	against   = flag.String("against", "",
		`another build to run side by side in "platform", "plans", "fleet", "mixed", "state" and "functions": a binary, or a git revision`)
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
	for format := range strings.SplitSeq(cmp.Or(*formats, "hcl"), ",") {
		if jobspecs[format] == "" {
			return fmt.Errorf("there is no form %q; see -help", format)
		}
	}
	forms := func(fallback string) []string { return strings.Split(cmp.Or(*formats, fallback), ",") }
	if err := prepareBuilds(ctx, l); err != nil {
		return err
	}
	l.CLI = builds[0].cli
	fmt.Printf("%s %s on %s/%s with %d cores\n\n", l.CLI.Name, l.CLI.Version, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())

	for name := range strings.SplitSeq(*parts, ",") {
		part := map[string]func(*lab.Lab) error{
			"fleet":     func(l *lab.Lab) error { return measureFleets(ctx, l, jobs, forms("hcl")) },
			"mixed":     func(l *lab.Lab) error { return measureMixed(ctx, l, max(slices.Max(jobs)/2, 1)) },
			"state":     func(l *lab.Lab) error { return measureState(ctx, l) },
			"heredoc":   func(l *lab.Lab) error { return measureHeredocs(ctx, l) },
			"plans":     func(l *lab.Lab) error { return measurePlans(ctx, l, forms("hcl,json,file,vars_wo")) },
			"platform":  func(l *lab.Lab) error { return measurePlatform(ctx, l) },
			"lookups":   func(l *lab.Lab) error { return measureLookups(ctx, l) },
			"outage":    func(l *lab.Lab) error { return measureOutage(ctx, l, slices.Max(jobs)) },
			"children":  func(l *lab.Lab) error { return measureChildren(ctx, l, slices.Max(jobs)) },
			"rollout":   func(l *lab.Lab) error { return measureRollout(ctx, l) },
			"nodes":     func(l *lab.Lab) error { return measureRotation(ctx, l, slices.Max(jobs)) },
			"functions": func(l *lab.Lab) error { return measureFunctions(ctx, l, slices.Max(jobs)) },
			"jobspecs":  func(l *lab.Lab) error { return measureLargeJobspecs(ctx, l) },
			"large":     func(l *lab.Lab) error { return measureLarge(ctx, l) },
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
