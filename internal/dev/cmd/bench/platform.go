//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A platform is five teams: 200 jobs, 200 variables, 50 policies and 50 tokens.
const (
	teams       = 5
	jobsPerTeam = 40
	// largeFactor is how many platforms the part "large" has.
	largeFactor = 10
)

const teamConfig = `
resource "nomad_variable" %[1]q {
  count = 40
  path  = "nomad/jobs/%[1]s-${count.index}"
  items = { database_url = "postgres://db.invalid/%[1]s", api_key = sha256(count.index) }
}

resource "nomad_acl_policy" %[1]q {
  count     = 10
  name      = "%[1]s-${count.index}"
  rules_hcl = <<-EOT
    namespace "default" {
      policy = "read"
      variables {
        path "nomad/jobs/%[1]s-${count.index}" { capabilities = ["read"] }
      }
    }
  EOT
}

resource "nomad_acl_token" %[1]q {
  count    = 10
  name     = "%[1]s-${count.index}"
  type     = "client"
  policies = [nomad_acl_policy.%[1]s[count.index].name]
}
`

var withACLs = devnomad.Options{ACL: true}

func platformBatches(teams int) (batches []string) {
	for team := range teams {
		name := fmt.Sprintf("team%d", team)
		batches = append(batches, jobsConfig(name, "hcl", jobsPerTeam)+fmt.Sprintf(teamConfig, name))
	}
	return batches
}

func measurePlatform(ctx context.Context, l *lab.Lab) error {
	printHead(withLatency)
	return comparePlans(ctx, l, "the platform: plan", withACLs, platformBatches(teams))
}

func measureLarge(ctx context.Context, l *lab.Lab) error {
	var small, large samples
	for _, size := range []struct {
		teams, runs int
		into        *samples
	}{{teams, planRuns(), &small}, {largeFactor * teams, 1, &large}} {
		err := l.Within(func(l *lab.Lab) error {
			r, err := builds[0].newRig(ctx, l, withACLs, "")
			if err == nil {
				err = r.fill(ctx, platformBatches(size.teams))
			}
			for i := 0; i < size.runs && err == nil; i++ {
				err = r.throughProxy().measure(ctx, size.into, tfcli.PlanNothing...)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	fmt.Printf("A plan of %d times the platform takes %.0f s, %.0f requests and %.0f MB. "+
		"The provider's CPU time for each resource is %.2f times that of one platform.\n",
		largeFactor, large[0].seconds, large[0].requests, large[0].peakMB, large[0].cpuSeconds/largeFactor/small.median().cpuSeconds)
	return nil
}
