package job

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// Shared is what the jobs of one provider configuration have in common, beyond its session.
type Shared struct {
	*session.Session
	Defaults
	deployer deploy.Deployer

	// lists has the job list of each region.
	lists  session.SharedLists[string, stored.Key, stored.Listed]
	scales scales
	// fellBack has the key of each job whose last lookup gave its fallback_count. A job that is refreshed later may use that count.
	fellBack sync.Map
}

func (s *Shared) anyLookupFellBack() bool {
	for range s.fellBack.Range {
		return true
	}
	return false
}

// endPlan is for a process that serves many plans, as under terraform test.
func (s *Shared) endPlan() {
	s.fellBack.Clear()
	s.deployer.EndPlan()
}

// Defaults are what the provider block says of jobs.
type Defaults struct {
	// Region is the argument alone. Unlike the environment, it may move a job.
	Region                  string
	RegionIsUnknown         bool
	ConsulToken, VaultToken string
	ReplaceOnRename         bool
	FailureLogLines         int
}

// failureLogLines takes the argument of a resource or an action, whose 0 beats the provider's.
func (d Defaults) failureLogLines(own types.Int64) int {
	if own.IsNull() {
		return d.FailureLogLines
	}
	return int(own.ValueInt64())
}

// NewShared is for the provider's Configure.
func NewShared(s *session.Session, defaults Defaults) *Shared {
	progress := func(ctx context.Context, text string) { tflog.Info(ctx, "rollout: "+text) }
	return &Shared{
		Session: s, Defaults: defaults,
		deployer: deploy.Deployer{
			Cluster: s.Cluster, Ledger: &s.Ledger, Progress: progress, Expected: planned{&s.Ledger}, AdoptExisting: s.AdoptExisting,
		},
	}
}

// A SharedSource is what the provider hands to the types of this package.
type SharedSource interface{ Jobs() *Shared }

func sharedIn(data session.ProviderData) *Shared {
	source, _ := data.(SharedSource) // The provider has only one kind.
	return source.Jobs()
}
