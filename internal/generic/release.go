package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// checkRelease refuses what Nomad is too old for. A plan does so too, so that no replacement deletes, and then cannot create.
func (t *objectType[M, T]) checkRelease(ctx context.Context, client cluster.Client, config tftypes.Value, creates bool) error {
	for _, novelty := range t.Rules.Novelties {
		isSent := creates || !t.shape().nested[novelty.Argument].writeOnly
		if !isSent || !maySetSomething(tfvalue.MembersOf(config)[novelty.Argument]) {
			continue
		}
		if err := novelty.Check(ctx, client); err != nil {
			return err
		}
	}
	return nil
}

func maySetSomething(value tftypes.Value) bool {
	return !value.IsKnown() || !tfvalue.IsEmpty(value) && !value.Equal(tftypes.NewValue(tftypes.Number, 0))
}
