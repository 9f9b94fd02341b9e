package generic

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const storageTimeout = 10 * time.Minute

// Storage is what sets a volume apart from other objects: it holds data, so it is never replaced on suspicion.
type Storage[T any] struct {
	// Obstacles lists what of a change Nomad would refuse or ignore. Only these replace the object, and only if they are known.
	Obstacles func(before, after T) []store.Obstacle
	// Pending says why a volume that was written cannot be used yet. A store.Caveat that lasts is only a warning.
	Pending func(T) error
	// OwnsData means that a delete destroys the data, and does not just make Nomad forget it.
	OwnsData bool
	// NodeAttribute holds the ID of the node without which the volume is of no use. It is empty for a volume that is on none.
	NodeAttribute string
	// Disk names where the data is, which volumes of other names may share. It is empty while that is not known.
	Disk func(T) string
}

func (t *objectType[M, T]) ownsData() bool { return t.Storage != nil && t.Storage.OwnsData }

// obstacles takes an unknown value to stay as it is. The apply asks again.
func (t *objectType[M, T]) obstacles(ctx context.Context, state, plan tftypes.Value) []store.Obstacle {
	if t.Storage == nil {
		return nil
	}
	// The write reports what cannot be converted.
	before, _ := t.valueOf(ctx, state)
	after, _ := t.valueOf(ctx, tfvalue.AsPlanned(plan, state))
	return t.Storage.Obstacles(before, after)
}

// planStorage turns the obstacles of an edit into a replacement with a warning, or into an error.
func (r *objectResource[M, T]) planStorage(ctx context.Context, h held, plan planned) (replacedBy []string, _ *notice.Notice, _ error) {
	found := r.obstacles(ctx, h.state, plan.value)
	for _, obstacle := range found {
		if obstacle.Replaces {
			replacedBy = append(replacedBy, obstacle.Argument)
		}
	}
	switch moves := plan.key != nil && *plan.key != h.key; {
	case len(found) == 0:
		return nil, nil, nil
	case r.Phase() == phase.Plan && replacedBy != nil:
		return replacedBy, r.replaced(h.name, replacedBy), nil
	case r.Phase() != phase.Plan && h.sight.Blind() && !moves:
		// This is the second plan of an apply, whose cluster may be new. The update will see.
		return nil, nil, nil
	}
	return nil, nil, r.cannotChange(h.name, found)
}

// awaitReady always gives an object, since the write has landed.
func (r *objectResource[M, T]) awaitReady(ctx context.Context, call writeCall, w wait, stored *store.Object[T]) (*store.Object[T], error) {
	var pending error
	err := w.while(ctx, cluster.ErrNotReady, func() error {
		if pending != nil {
			live, err := r.Store.Get(ctx, r.Cluster.ForApply(), stored.Key)
			if live == nil {
				return errors.Join(err, store.ErrChanged)
			}
			stored = live
		}
		pending = r.Storage.Pending(stored.Value)
		if pending != nil && stored.Unconfirmed == nil {
			return cluster.ErrNotReady
		}
		return nil
	})
	caveat, soft := errors.AsType[store.Caveat](pending)
	switch {
	case err == nil:
	case soft:
		// An error would taint the volume, and the plugin may have given it a disk that holds data.
		call.Warn(caveat.Notice)
	case errors.Is(err, cluster.ErrNotReady):
		return stored, w.explain(pending, pending)
	default:
		call.Warn(notice.New("The volume may not be ready", "Nomad has %s, but the wait for it ended early. %s",
			r.Store.Describe(stored.Key), notice.Sentence(pending.Error())))
	}
	return stored, nil
}

func reasons(found []store.Obstacle) string {
	var lines []string
	for _, obstacle := range found {
		lines = append(lines, "  - "+obstacle.Argument+" "+obstacle.Reason)
	}
	return "\n\n" + strings.Join(lines, "\n") + "\n\n"
}

func (t *objectType[M, T]) cannotChange(name string, found []store.Obstacle) *notice.Notice {
	if slices.ContainsFunc(found, func(o store.Obstacle) bool { return o.Replaces }) {
		return notice.New("The volume would have to be replaced",
			"This edit of %s needs a replacement:%sOnly a plan that refreshes, and knows "+
				"these values, can show one. The volume was not changed. Plan again.", name, reasons(found))
	}
	loss := "register it anew"
	if t.Storage.OwnsData {
		loss = "destroy it with all its data, and start with an empty one"
	}
	return notice.New("The volume cannot be changed in this way",
		"Nomad would refuse or ignore this change of %s:%sThe volume was not changed. "+
			`Write the arguments as "terraform state show" has them, or put them in ignore_changes. `+
			`To %s, run "terraform taint" on this resource.`,
		name, reasons(found), loss)
}

func (t *objectType[M, T]) replaced(name string, arguments []string) *notice.Notice {
	if !t.Storage.OwnsData {
		return nil
	}
	return notice.New("The volume's data will be lost",
		"The change of %s replaces %s. It is deleted with all its data, once nothing uses it. "+
			"To keep it, undo the change, and add a second resource for the new volume.", strings.Join(arguments, " and "), name)
}

func (t *objectType[M, T]) mayBeEmpty(name string) *notice.Notice {
	if t.Storage == nil {
		return nil
	}
	return notice.New("The volume may be empty", "Nomad had lost %s, so it was made anew, and may lack the old one's data. "+
		"Check it before you rely on it. Its attributes are up to date after the next refresh.", name)
}
