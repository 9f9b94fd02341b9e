package job

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// packedKeys are those with large values.
var packedKeys = []string{recordKey, memoKey}

// Packing keeps a job's private state packed in the CLI, and plain in the embedded server. The framework
// takes only JSON, so inside it the packed bytes would be in base64 a third time.
type Packing struct{ tfprotov6.ProviderServer }

// ReadResource is also what migrates an older state.
func (p Packing) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	plain := *req
	if problems := unpack(req.TypeName, &plain.Private); problems != nil {
		return &tfprotov6.ReadResourceResponse{Diagnostics: problems}, nil
	}
	resp, err := p.ProviderServer.ReadResource(ctx, &plain)
	if resp != nil {
		pack(req.TypeName, &resp.Private)
	}
	return resp, err
}

// PlanResourceChange implements the protocol.
func (p Packing) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	plain := *req
	if problems := unpack(req.TypeName, &plain.PriorPrivate); problems != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: problems}, nil
	}
	resp, err := p.ProviderServer.PlanResourceChange(ctx, &plain)
	if resp != nil {
		pack(req.TypeName, &resp.PlannedPrivate)
	}
	return resp, err
}

// ApplyResourceChange implements the protocol.
func (p Packing) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	plain := *req
	if problems := unpack(req.TypeName, &plain.PlannedPrivate); problems != nil {
		return &tfprotov6.ApplyResourceChangeResponse{NewState: req.PriorState, Private: req.PlannedPrivate, Diagnostics: problems}, nil
	}
	resp, err := p.ProviderServer.ApplyResourceChange(ctx, &plain)
	if resp != nil {
		pack(req.TypeName, &resp.Private)
	}
	return resp, err
}

// MoveResourceState may come from this provider under another source address.
func (p Packing) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	plain := *req
	if problems := unpack(req.SourceTypeName, &plain.SourcePrivate); problems != nil {
		return &tfprotov6.MoveResourceStateResponse{Diagnostics: problems}, nil
	}
	resp, err := p.ProviderServer.MoveResourceState(ctx, &plain)
	if resp != nil {
		pack(req.TargetTypeName, &resp.TargetPrivate)
	}
	return resp, err
}

func pack(name string, private *[]byte) {
	if name != typeName {
		return
	}
	if keys := session.SplitPrivate(*private); keys != nil {
		*private = packedOf(keys).Encode()
	}
}

func packedOf(private session.WirePrivate) session.WirePrivate {
	private = maps.Clone(private)
	for _, key := range packedKeys {
		if value, ok := private[key]; ok {
			private[key] = record.Pack(value)
		}
	}
	return private
}

func unpack(name string, private *[]byte) []*tfprotov6.Diagnostic {
	if name != typeName {
		return nil
	}
	keys := session.SplitPrivate(*private)
	for key, value := range keys {
		var err error
		if keys[key], err = record.Unpack(value); err != nil {
			return session.WireDiagnostics(session.Explain(session.UnreadablePrivate(err)))
		}
	}
	if keys != nil {
		*private = keys.Encode()
	}
	return nil
}
