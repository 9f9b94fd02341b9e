// Package session holds what the resources of one provider configuration share: the phase, what is made of an outage,
// shared lists, the ledger, and the translation of errors into diagnostics. It knows no type.
package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// DefaultTimeout bounds a wait for which the user has set no limit.
const DefaultTimeout = 5 * time.Minute

// A Session is one provider configuration. It serves one plan or one apply, or under terraform test all those of a file.
type Session struct {
	Cluster *cluster.Cluster
	// FailUnreachable and ForgetUnreachable say what a refresh and a delete make of an outage.
	FailUnreachable, ForgetUnreachable bool
	// AdoptExisting lets the plan of a create pass if Nomad has an equal thing.
	AdoptExisting bool
	// MayDefer means that the CLI allowed deferral when it configured the provider.
	MayDefer bool

	Ledger ledger.Ledger
	// LeftObjects go from the delete of an object's replacement to its create.
	LeftObjects ledger.Handovers[record.LeftObject]

	refreshed, awaitsBootstrap atomic.Bool
	triggers                   triggers
	// done has each name that FirstTime has been given.
	done sync.Map

	lists SharedLists[*store.Catalog, store.ObjectKey, store.ListVersion]
	// listedThings counts those that have been looked for in any shared list.
	listedThings atomic.Int64
	// answers has a func for each question of OncePerPlan.
	answers sync.Map
	// reportedOutages has each part of the cluster whose outage has been warned of. The empty one is all of it.
	reportedOutages sync.Map
}

// ProviderData is what the provider hands to each type.
type ProviderData interface{ Session() *Session }

// Connected is embedded by a resource. Its session is nil until the provider is configured.
type Connected struct{ *Session }

// Configure takes the session.
func (c *Connected) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if data, ok := req.ProviderData.(ProviderData); ok {
		c.Session = data.Session()
	}
}

// Phase goes by what the whole process has seen.
func (s *Session) Phase() phase.Phase { return phase.Of(s.signs()) }

// PhaseOfPlan adds what one plan call shows.
func (s *Session) PhaseOfPlan(private record.Private, mayDefer bool) phase.Phase {
	signs := s.signs()
	signs.MarkedByRefresh, signs.CallMayDefer = private.MarkedByRefresh(), mayDefer
	return phase.Of(signs)
}

func (s *Session) signs() phase.Signs {
	return phase.Signs{Validated: s.Ledger.OnePlan, ProviderMayDefer: s.MayDefer, Refreshed: s.refreshed.Load()}
}

// IsLonePlan reports whether the process may serve a single plan and nothing else, so that what one call learns holds for the next.
func (s *Session) IsLonePlan() bool { return s.Ledger.OnePlan && s.Phase() != phase.Apply }

// NoteRefresh is for a refresh that does not go through Refresh.
func (s *Session) NoteRefresh() { s.refreshed.Store(true) }

// FirstTime is true once for each name.
func (s *Session) FirstTime(name string) bool {
	_, before := s.done.LoadOrStore(name, true)
	return !before
}

// DeferIfUnknown asks for the protocol's deferral where the CLI allows it. A destroy must not: it would count as done.
func (s *Session) DeferIfUnknown(allowed bool) *resource.Deferred {
	if allowed && s.Cluster.Unknown() {
		return &resource.Deferred{Reason: resource.DeferredReasonProviderConfigUnknown}
	}
	return nil
}
