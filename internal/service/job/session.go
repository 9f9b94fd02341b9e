// Package job is the family of jobs: nomad_job, its data sources, its list and its actions.
package job

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// A Session adds what the jobs of one provider configuration share.
type Session struct {
	*session.Session
	// Region is the argument alone. Unlike the environment, it may move a job.
	Region                  string
	RegionIsUnknown         bool
	ConsulToken, VaultToken string
	ReplaceOnRename         bool

	// lists has the job list of each region.
	lists     session.SharedLists[string, stored.Key, stored.Listed]
	scales    scales
	parsed    stored.Parsed
	refreshed refreshedJobs
	// fellBack is set once a lookup has given its fallback_count. Any job that is refreshed after it may take that for its count.
	fellBack atomic.Bool
	// What the delete of a replacement leaves to its create: the old jobs, or the run of a tainted run_once job.
	released    deploy.Handovers[deploy.Predecessor]
	interrupted deploy.Handovers[interrupted]
	// plannedDestroys has the ID of each holder whose destroy this process has planned.
	plannedDestroys sync.Map
	// validShapes are those that the framework has found nothing to say about.
	validShapes sync.Map
}

// ProviderData is what the provider hands to nomad_job.
type ProviderData interface{ JobSession() *Session }

func (s *Session) deployer(ctx context.Context, holder ledger.Holder) deploy.Deployer {
	return deploy.Deployer{
		Cluster: s.Cluster, Ledger: &s.Ledger, Holder: holder, Released: &s.released,
		Progress: func(text string) { tflog.Info(ctx, "rollout: "+text) },
	}
}

// parsedJobs is nil in a plan, where nobody would take them.
func (s *Session) parsedJobs() *stored.Parsed {
	if !s.Applying {
		return nil
	}
	return &s.parsed
}

// listedUnchanged reports whether Nomad's job list spares a read of the job.
func (s *Session) listedUnchanged(ctx context.Context, client cluster.Client, state jobModel, remembered deploy.Record) (stored.Liveness, bool) {
	// Only a read can tell that drift has gone.
	if state.ReadAllocationIDs.ValueBool() || len(state.drift()) > 0 || !remembered.Settled(state.RerunIfDead.ValueBool()) {
		return stored.Liveness{}, false
	}
	key := state.key()
	listed, found := s.lists.Of(key.Region).Find(ctx, s.Session, client, session.ListSource[stored.Key, stored.Listed]{
		Pages: func() []cluster.Pages[stored.Key, stored.Listed] { return stored.ListPages(key.Region) },
	}, key)
	return listed.Liveness, found && listed.Stamp == remembered.Seen.Stamp
}
