package node

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// joinTimeout leaves a machine the time to boot.
const joinTimeout = 10 * time.Minute

// Shared is what nomad_node, nomad_node_group and nomad_node_drain share in one provider configuration.
type Shared struct {
	*session.Session
	roster  roster.Roster
	drainer drain.Drainer
	// events go from each write of a node or a group to the delete of a resource that it may replace.
	events ledger.Handovers[event]
	// unmarked has the heldNode of each selector whose node the refresh has found without its mark.
	unmarked sync.Map
	// plannedDrains has the IDs of the nodes that this plan is known to drain, and drained those that this process has.
	plannedDrains, drained sync.Map
}

// NewShared is for the provider's Configure.
func NewShared(s *session.Session, failureLogLines int) *Shared {
	shared := &Shared{Session: s}
	shared.drainer.Cluster, shared.drainer.Roster = s.Cluster, &shared.roster
	shared.drainer.OneApply, shared.drainer.FailureLogLines = s.Ledger.OnePlan, failureLogLines
	return shared
}

// A SharedSource is what the provider hands to those types.
type SharedSource interface{ Nodes() *Shared }

// connected is embedded by a resource. Shared is nil until the provider is configured.
type connected struct{ *Shared }

func (c *connected) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if data, ok := req.ProviderData.(SharedSource); ok {
		c.Shared = data.Nodes()
	}
}

// earliestForPlan lets the resources of one plan share their reads.
func (s *Shared) earliestForPlan() time.Time {
	if s.IsLonePlan() {
		return time.Time{}
	}
	return time.Now()
}

func (s *Shared) watchForPlan() *roster.Watch {
	return s.roster.WatchAfter(s.Cluster.ForPlan(), s.earliestForPlan())
}

var changesAttribute = tfschema.ComputedStrings("Why this plan updates the resource although no argument has changed. " +
	"The next refresh empties it.")
