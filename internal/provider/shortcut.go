package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
)

// A shortcut answers for a job that has not changed, before the framework converts its every value several times.
// It only ever says "nothing to do". In any doubt the request goes the long way.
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
	if e := s.endpointFor(req.TypeName); e != nil {
		state := splitJob(req.CurrentState)
		if record, ok := calmRecord(req.Private); ok && state != nil {
			if listing, unchanged := e.listedUnchanged(ctx, e.cluster.Glance(), state.arguments(), record); unchanged {
				e.refreshed.Store(true)
				return &tfprotov6.ReadResourceResponse{NewState: state.with(listing), Private: req.Private}, nil
			}
		}
	}
	return s.ProviderServer.ReadResource(ctx, req)
}

func (s *shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	// The CLI proposes the state itself if every argument that is set is as it was.
	if e := s.endpointFor(req.TypeName); e != nil && bytes.Equal(req.ProposedNewState.MsgPack, req.PriorState.MsgPack) {
		config, state := splitJob(req.Config).arguments(), splitJob(req.PriorState).arguments()
		if record, ok := calmRecord(req.PriorPrivate); ok && config != nil && state != nil && e.omissionsChangeNothing(config, state, record.Source) {
			return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedPrivate: req.PriorPrivate}, nil
		}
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

// calmRecord reads private state as the framework writes it, unless the last refresh was blind.
func calmRecord(private []byte) (record deploy.Record, ok bool) {
	var keys map[string][]byte
	ok = json.Unmarshal(private, &keys) == nil && len(keys[blindKey]) == 0 && json.Unmarshal(keys[recordKey], &record) == nil
	return record, ok
}
