package session

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Private is a resource's private state.
type Private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// ReadPrivate decodes a key, and gives the zero value for a missing one.
func ReadPrivate[T any](ctx context.Context, private Private, key string) (value T, err error) {
	if data, _ := private.GetKey(ctx, key); len(data) > 0 {
		if err := json.Unmarshal(data, &value); err != nil {
			return value, UnreadablePrivate(err)
		}
	}
	return value, nil
}

// UnreadablePrivate names the way out.
func UnreadablePrivate(cause error) *notice.Notice {
	return notice.New("The private state cannot be read", `%s Remove the resource with "terraform state rm", and import it.`, Sentence(cause.Error()))
}

// WritePrivate encodes a key.
func WritePrivate[T any](ctx context.Context, private Private, key string, value T) diag.Diagnostics {
	data, err := json.Marshal(value)
	if err != nil {
		return Explain(err)
	}
	return private.SetKey(ctx, key, data)
}
