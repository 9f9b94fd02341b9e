package node

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// destroyRequest has only the log for its progress.
func destroyRequest(ctx context.Context, settings drain.Settings, private record.Private) drain.Request {
	return drain.Request{
		Settings: settings, Planned: private.PlannedDrain(),
		Progress: func(text string) { tflog.Info(ctx, "drain: "+text) },
	}
}

// warnOfDrain is for the plan of a destroy or a replacement. It gives only warnings.
func (s *Shared) warnOfDrain(
	ctx context.Context, private record.Private, own *drain.Settings, successors []record.NodeSuccessor, find func() (roster.Nodes, error),
) diag.Diagnostics {
	// Not every CLI announces an apply, in which a deposed copy is planned again.
	hasWritten := s.Ledger.OnePlan && len(s.events.Peek(allNodes)) > 0
	if s.Phase() == phase.Apply || hasWritten {
		return nil
	}
	forecast := drain.Forecast{Settings: inherited(own, successors), Earliest: s.earliestForPlan()}
	if len(successors) == 0 {
		forecast.Emptying = drain.Empties
	}
	if !private.Sight().Blind() && s.survey(ctx, &forecast, find) == nil {
		private.SetPlannedDrain(record.PlannedDrain{Away: awayBeside(forecast.Nodes, forecast.All)})
		return session.Warnings(s.drainer.Cost(ctx, forecast))
	}
	if forecast.Settings == nil {
		return nil
	}
	return session.Warnings(notice.New("This plan drains nodes", "Nomad could not be asked which are up, nor what runs on them."))
}

func (s *Shared) survey(ctx context.Context, forecast *drain.Forecast, find func() (roster.Nodes, error)) error {
	nodes, err := find()
	if err != nil {
		return err
	}
	forecast.Nodes = nodes.Where(func(n roster.Node) bool { return !n.IsDown() })
	forecast.All, err = s.watchForPlan().Look(ctx)
	if forecast.Settings == nil || !s.IsLonePlan() {
		return err
	}
	// Whichever resource of a pool is planned last sees that no node stays.
	for _, id := range nodes.IDs() {
		s.plannedDrains.Store(id, true)
	}
	forecast.Others = forecast.All.Where(func(n roster.Node) bool {
		_, isDrained := s.plannedDrains.Load(n.ID)
		return isDrained
	}).IDs()
	return err
}

func awayBeside(nodes, all roster.Nodes) []string {
	return all.Where(func(other roster.Node) bool {
		return other.IsAway() && slices.ContainsFunc(nodes, func(n roster.Node) bool { return n.NodePool == other.NodePool })
	}).IDs()
}

// leftSurged is for a refresh. It asks only where a drain with a surge may have been cut short.
func (s *Shared) leftSurged(ctx context.Context, client cluster.Client, block types.Object, nodes roster.Nodes) ([]string, error) {
	barred := nodes.Present().Where(func(n roster.Node) bool { return !n.IsEligible() })
	if len(barred) == 0 || len(argumentsIn(block).Surge.Elements()) == 0 {
		return nil, nil
	}
	return s.drainer.LeftSurged(ctx, client, barred.IDs(), s.earliestForPlan())
}

func surgeReasons(remembered record.OfDrain) (reasons []string) {
	for _, group := range remembered.Surged {
		reasons = append(reasons, "drain: cut short during the surge of "+group+", and given back")
	}
	return reasons
}
