package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// isStranded is true of a volume whose node Nomad has purged. The volume itself shows no sign of that.
func (r *objectResource[M, T]) isStranded(ctx context.Context, state tftypes.Value) bool {
	node := r.nodeOf(state)
	return node != "" && r.NodeIsGone(ctx, node)
}

func (t *objectType[M, T]) nodeOf(state tftypes.Value) string {
	if t.Storage == nil {
		return ""
	}
	return tfvalue.StringOf(tfvalue.MembersOf(state)[t.Storage.NodeAttribute])
}

// stranded replaces nothing by itself: a node whose agent lives comes back, with the data.
func (t *objectType[M, T]) stranded(name string, state tftypes.Value) *notice.Notice {
	all := tfvalue.MembersOf(state)
	return notice.New("The volume's node is gone", "Nomad no longer has node %s, so no job can use %s, and each apply fails for it. "+
		"Start that node's agent again. If it is gone for good, and the data with it, run "+
		`"nomad volume delete -type=host -force -namespace=%s %s". The next plan then makes a new, empty volume.`,
		t.nodeOf(state), name, tfvalue.StringOf(all[namespaceAttribute]), tfvalue.StringOf(all[idAttribute]))
}
