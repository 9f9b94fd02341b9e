// Faults runs the provider through races, broken requests and crashes, and prints a table.
//
// It fails if a run loses a thing or leaves one behind, lowers a preserved count, takes a service down, or reports success for a
// change that is not stored.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

var (
	short = flag.Bool("short", false, "make fewer runs of each kind")
	seed  = flag.Uint64("seed", 1, "the seed of all random choices")
	only  = flag.String("only", "", "run only the scenarios whose name holds this")
)

// A scenario returns what it saw, and an error if a promise was broken.
type scenario struct {
	name string
	run  func(context.Context, *lab.Lab, *rand.Rand) (string, error)
}

func scenarios() []scenario {
	all := []scenario{
		{"scaling race, preserve_counts", race{noLoss: true}.run},
		{"scaling race, preserve_counts_except", race{except: true}.run},
		{"scaling race, Nomad 1.9.7", race{release: "1.9.7"}.run},
	}
	for _, f := range requestFaults {
		all = append(all, scenario{"each request: " + f.name, f.run})
	}
	return append(all,
		scenario{"leader killed, creates sent to it", killLeader{}.run},
		scenario{"leader killed, updates sent to a follower", killLeader{updateAtFollower: true}.run},
		scenario{"job in another region", otherRegion},
		scenario{"Terraform killed", killTerraform},
		scenario{"random steps", randomWalks},
		scenario{"ACL types, each request with each fault", aclObjects},
		scenario{"drains, with each fault and with a kill", drains},
		scenario{"random rotations", rotations})
}

func size(full, inShort int) int {
	if *short {
		return inShort
	}
	return full
}

func main() {
	flag.Parse()
	lab.Main(run)
}

func run(ctx context.Context, l *lab.Lab) error {
	if err := l.Build(ctx); err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	fmt.Fprint(table, "| Scenario\t| Held\t| What happened\t|\n|---\t|---\t|---\t|\n")
	var failures []error
	for i, s := range scenarios() {
		if !strings.Contains(s.name, *only) || ctx.Err() != nil {
			continue
		}
		fmt.Fprintln(os.Stderr, "Running:", s.name)
		var saw string
		held := "yes"
		err := l.Within(func(l *lab.Lab) (err error) {
			saw, err = s.run(ctx, l, rand.New(rand.NewPCG(*seed, uint64(i))))
			return err
		})
		if err != nil {
			held, failures = "NO", append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		fmt.Fprintf(table, "| %s\t| %s\t| %s\t|\n", s.name, held, saw)
	}
	return errors.Join(table.Flush(), errors.Join(failures...))
}
