package generic

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// findStrays looks once for each type. A create that was killed is in no state, so the next plan has it again.
func (r *objectResource[M, T]) findStrays(ctx context.Context) *notice.Notice {
	finder, leavesStrays := r.Store.(store.StrayFinder)
	if !leavesStrays || r.Phase() == phase.Apply || !r.FirstTime("the strays of "+r.Name) {
		return nil
	}
	// One try: an outage is for the other calls to wait out and report.
	return finder.Strays(ctx, r.Cluster.Within(0))
}

// forecast runs the type's own. Before or after may be null.
func (r *objectResource[M, T]) forecast(ctx context.Context, before, after tftypes.Value) diag.Diagnostics {
	if r.Reports.Forecast == nil || r.Phase() == phase.Apply {
		return nil
	}
	var values [2]*T
	for i, raw := range []tftypes.Value{before, after} {
		if raw.IsNull() {
			continue
		}
		value, err := r.valueOf(ctx, raw)
		if err != nil {
			return nil
		}
		values[i] = &value
	}
	return session.Warnings(r.Reports.Forecast(ctx, r.Session, values[0], values[1]))
}

// forecastCreate refuses a name that is taken. If Nomad cannot be asked, that is left to the apply.
// In an apply the create itself refuses, since only then does Terraform put back what it has deposed.
func (r *objectResource[M, T]) forecastCreate(ctx context.Context, config tftypes.Value, plan planned) diag.Diagnostics {
	thing, known := r.plannedThing(ctx, plan.value, plan.key)
	if !known || r.Phase() == phase.Apply {
		return nil
	}
	live, err := r.inTheWay(ctx, r.Cluster.ForPlan(), plan)
	switch {
	case errors.Is(err, cluster.ErrEnterpriseOnly):
		return session.Warnings(notice.New(session.EnterpriseOnly, "Nomad is the community edition, so the apply will fail to create %s.",
			thing))
	case err != nil:
		return r.WarnUnreachable(err)
	case live != nil:
		return r.forecastFinding(ctx, config, plan.value, thing, live)
	case plan.key != nil && !r.plansNamespace(*plan.key) && r.lacksNamespace(ctx, *plan.key):
		return session.Warnings(r.News(notice.New("The namespace does not exist yet",
			"Nomad lacks the namespace of %s. If this configuration creates it, let all that is in it depend on its resource.", thing).
			OnceFor(plan.key.Namespace))...)
	}
	return nil
}

func (r *objectResource[M, T]) forecastFinding(
	ctx context.Context, config, plan tftypes.Value, thing ledger.Thing, live *store.Object[T],
) diag.Diagnostics {
	found, err := r.examine(ctx, config, plan, live)
	found.isPredecessor = hasKey(append(r.LeftObjects.Peek(thing), r.LeftObjects.Peek(r.unnamedThing())...), live.Key)
	switch verdict := decideCreate(found); {
	case err != nil:
		return session.Explain(err)
	case verdict == refuseExisting, verdict == keep && !r.AdoptExisting:
		return session.Explain(r.Ledger.AdmitCreateOver(thing, r.existsAlready(live.Key, found)))
	case found.builtIn && len(found.differences) > 0 && !live.Stamp.Pristine() && !r.Ledger.Holds(thing):
		return session.Warnings(r.overwritesBuiltIn(r.Store.Describe(live.Key), found.differences))
	}
	return nil
}

func (r *objectResource[M, T]) plansNamespace(key store.ObjectKey) bool {
	return r.Ledger.IsTaken(ledger.Thing{Name: store.Namespaces.Describe(store.ObjectKey{Name: key.Namespace})})
}

// lacksNamespace is asked because Nomad stores a variable in a namespace that does not exist. It is true only on Nomad's own word.
func (r *objectResource[M, T]) lacksNamespace(ctx context.Context, key store.ObjectKey) bool {
	namespace := store.ObjectKey{Name: key.Namespace}
	if !r.Identity.namespaced || store.Namespaces.Origin(namespace) != store.Created {
		return false
	}
	live, err := store.Namespaces.Get(ctx, r.Cluster.ForPlan(), namespace)
	return err == nil && live == nil
}
