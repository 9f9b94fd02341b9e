package session

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// PrivateKeys is private state as the framework has it.
type PrivateKeys interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// Private hands it to package record, for the length of one call. What the framework refuses goes to the diagnostics.
func Private(ctx context.Context, keys PrivateKeys, diagnostics *diag.Diagnostics) record.Private {
	return record.In(frameworkKeys{ctx, keys, diagnostics})
}

type frameworkKeys struct {
	ctx         context.Context
	keys        PrivateKeys
	diagnostics *diag.Diagnostics
}

func (f frameworkKeys) Get(key string) []byte {
	value, problems := f.keys.GetKey(f.ctx, key)
	f.diagnostics.Append(problems...)
	return value
}

func (f frameworkKeys) Set(key string, value []byte) {
	f.diagnostics.Append(f.keys.SetKey(f.ctx, key, value)...)
}
