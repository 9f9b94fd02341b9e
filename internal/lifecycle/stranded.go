package lifecycle

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const nodeAttribute = "node_id"

// isStranded is true of a volume whose node Nomad has purged. The volume itself shows no sign of that.
func (t *objectType[M, T]) isStranded(ctx context.Context, s *Session, state tftypes.Value) bool {
	node := stringOf(membersOf(state)[nodeAttribute])
	return t.Storage != nil && t.Storage.OnNode && node != "" && s.nodeIsGone(ctx, node)
}

// nodeIsGone asks once in a plan for each node, or takes many from Nomad's list.
func (s *Session) nodeIsGone(ctx context.Context, id string) bool {
	ask := func() bool { return nomad.NodeIsGone(ctx, s.Cluster.ForPlan(), id) }
	if s.Applying || !s.Ledger.OnePlan {
		return ask()
	}
	stored, _ := s.goneNodes.LoadOrStore(id, sync.OnceValue(func() bool {
		_, listed := s.listed(ctx, nomad.NodeCatalog, nomad.Key{Name: id})
		return !listed && ask()
	}))
	isGone, _ := stored.(func() bool)
	return isGone()
}

// stranded replaces nothing by itself: a node whose agent lives comes back, with the data.
func stranded(name string, state tftypes.Value) *notice.Notice {
	all := membersOf(state)
	return notice.New("The volume's node is gone", "Nomad no longer has node %s, so no job can use %s, and each apply fails for it. "+
		"Start that node's agent again. If it is gone for good, and the data with it, run "+
		`"nomad volume delete -type=host -force -namespace=%s %s". The next plan then makes a new, empty volume.`,
		stringOf(all[nodeAttribute]), name, stringOf(all[namespaceAttribute]), stringOf(all[idAttribute]))
}
