package acceptance

import (
	"sync/atomic"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// Each stand-in starts at another index, as two real clusters would be at.
var enterpriseIndex atomic.Uint64

func serveEnterprise(p *acctest.Project) {
	p.Nomad.Enterprise = &devnomad.Enterprise{Index: enterpriseIndex.Add(1000)}
}

var quotaCase = conformanceCase{
	habitat: plainServer, object: true, importID: fixedID("subject"),
	arguments: `
		name        = "subject"
		description = "one"
		limits {
		  region = "global"
		  region_limit { cpu = 100 }
		}`,
	live: func(p *acctest.Project) (words []string) {
		for _, quota := range acctest.Answer(p.EnterpriseAPI().Quotas().List(nil))(p.T) {
			words = append(words, quota.Description)
		}
		return words
	},
	write: func(p *acctest.Project, word string) {
		limits := []*api.QuotaLimit{{Region: "global", RegionLimit: &api.QuotaResources{CPU: new(100)}}}
		_, err := p.EnterpriseAPI().Quotas().Register(&api.QuotaSpec{Name: "subject", Description: word, Limits: limits}, nil)
		acctest.Check(p.T, err)
	},
}

var sentinelCase = conformanceCase{
	habitat: plainServer, object: true, importID: fixedID("subject"),
	arguments: `
		name              = "subject"
		description       = "one"
		scope             = "submit-job"
		enforcement_level = "advisory"
		policy            = "main = rule { true }"`,
	live: func(p *acctest.Project) (words []string) {
		for _, policy := range acctest.Answer(p.EnterpriseAPI().SentinelPolicies().List(nil))(p.T) {
			words = append(words, policy.Description)
		}
		return words
	},
	write: func(p *acctest.Project, word string) {
		_, err := p.EnterpriseAPI().SentinelPolicies().Upsert(&api.SentinelPolicy{
			Name: "subject", Description: word, Scope: "submit-job", EnforcementLevel: "advisory", Policy: "main = rule { true }\n",
		}, nil)
		acctest.Check(p.T, err)
	},
}
