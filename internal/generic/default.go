package generic

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Default lets one apply move the default from one object to another, in whichever order it comes to the two.
type Default[T any] struct {
	Argument string
	// Awaiting serves the writes of an apply whose plan frees the default.
	Awaiting store.Store[T]
}

// noteDefault tells the apply whether the plan takes the default away from the object that has it. Planned may be null.
func (r *objectResource[M, T]) noteDefault(state, planned tftypes.Value) {
	isDefault := func(raw tftypes.Value) bool {
		return tfvalue.MembersOf(raw)[r.Rules.Default.Argument].Equal(tftypes.NewValue(tftypes.Bool, true))
	}
	if r.Rules.Default != nil && isDefault(state) {
		r.Ledger.Notes.Set(r.defaultNote(), !isDefault(planned))
	}
}

func (t *objectType[M, T]) defaultNote() string { return "frees the default " + t.Name }
