package provider

import (
	"bytes"
	"context"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
)

// A shortcut answers for a job that has not changed, before the framework converts its every value several times.
// It never plans a change itself. In any doubt the request goes the long way.
type shortcut struct {
	tfprotov6.ProviderServer
	provider *nomadProvider
}

// endpointFor is nil unless the request is about a job, on a known endpoint.
func (s *shortcut) endpointFor(typeName string) *endpoint {
	if e := s.provider.endpoint.Load(); typeName == jobTypeName && e != nil && !e.cluster.Unknown() {
		return e
	}
	return nil
}

// UpgradeResourceState passes on a state that this provider wrote.
func (s *shortcut) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if req.TypeName == jobTypeName && req.Version == 0 && req.RawState != nil && hasJobsAttributes(req.RawState.JSON) {
		return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
	}
	return s.ProviderServer.UpgradeResourceState(ctx, req)
}

func (s *shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	e, private := s.endpointFor(req.TypeName), splitPrivate(req.Private)
	record, calm := private.calmRecord()
	if e == nil || !calm {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	if e.outageWasReported() {
		return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: private.blind()}, nil
	}
	if state := splitJob(req.CurrentState); state != nil {
		if listing, unchanged := e.listedUnchanged(ctx, e.cluster.ForPlan(), state.arguments(), record); unchanged {
			e.refreshed.Store(true)
			return &tfprotov6.ReadResourceResponse{NewState: state.with(listedFacts(listing)), Private: req.Private}, nil
		}
	}
	return s.ProviderServer.ReadResource(ctx, req)
}

func (s *shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	// The CLI proposes the state itself if every argument that is set is as it was.
	e, private := s.endpointFor(req.TypeName), splitPrivate(req.PriorPrivate)
	if e == nil || !bytes.Equal(req.ProposedNewState.MsgPack, req.PriorState.MsgPack) {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	config, state := splitJob(req.Config).arguments(), splitJob(req.PriorState)
	switch record, calm := private.calmRecord(); {
	case config == nil || state == nil:
	case calm && e.omissionsChangeNothing(config, state.arguments(), record.Source):
		return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedPrivate: req.PriorPrivate}, nil
	case private.isBlind():
		// A blind plan makes these unknown without looking at them, and they are most of the framework's work.
		lighter := *req
		lighter.PriorState = state.with(map[string]any{"task_groups": nil, "update_strategy": nil, "constraints": nil})
		lighter.ProposedNewState, req = lighter.PriorState, &lighter
	}
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

// omissionsChangeNothing looks at what a proposed state cannot show: arguments that are omitted or write-only, files, and drift.
func (e *endpoint) omissionsChangeNothing(config, state attributes, source deploy.Source) bool {
	for name := range jobDefaults {
		if !state.has(name) || config.flag(name) != state.flag(name) {
			return false
		}
	}
	now, before := config.block("hcl2"), state.block("hcl2")
	return !slices.Contains([]bool{
		source.Known && len(source.Files) == 0,
		!source.Secret && !now.has("vars_wo") && !now.unknown("vars_wo"),
		len(now.child("vars")) == len(before.child("vars")) && now.flag("allow_fs") == before.flag("allow_fs"),
		config.has("namespace") || source.OwnNamespace || state.text("namespace") == api.DefaultNamespace,
		e.region == "" || source.OwnRegion || state.text("region") == e.region,
		len(state.elements("drift")) == 0 && !config.flag("rerun_if_dead"),
	}, false)
}
