package generic

import (
	"context"
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// The keys of an object's private state, beside BlindKey.
const (
	recordKey   = "object"
	outdatedKey = "outdated"
)

// A record is what is remembered of an object between runs. It holds no values.
// Its JSON is part of the state's format: add fields, and never rename or reuse one.
type record struct {
	Expired  bool              `json:"expired,omitempty"`
	LastSeen store.ObjectStamp `json:"seen,omitzero"`
	// ListVersion is set while the state is just what a read of that version of the object would give.
	ListVersion string `json:"edition,omitempty"`
	// Contents is a digest of write-only contents, as they were last written or first seen.
	Contents digest `json:"contents,omitzero"`
	// Adopted means that the resource has never written the object, so it may have secrets that the configuration lacks.
	Adopted bool `json:"adopted,omitempty"`
	// Stranded means that Nomad no longer has the object's node.
	Stranded bool `json:"stranded,omitempty"`

	// These have keys of their own.
	blind    session.Blindness
	outdated bool
	// neverShown means that this provider wrote the object, and has not read it back since.
	neverShown bool
}

func readRecord(ctx context.Context, private session.Private, state tftypes.Value) (record, error) {
	r, err := session.ReadPrivate[record](ctx, private, recordKey)
	outdated, markErr := session.ReadPrivate[bool](ctx, private, outdatedKey)
	r.blind, r.outdated = session.BlindnessOf(ctx, private), outdated
	// An older release writes modify_index, but no record.
	written, wasRead := modifyIndexOf(state)
	if wasRead && written != r.LastSeen.ModifyIndex {
		r.LastSeen, r.ListVersion = store.ObjectStamp{ModifyIndex: written}, ""
	}
	stored, _ := private.GetKey(ctx, recordKey)
	r.neverShown = !wasRead && len(stored) > 0
	return r, errors.Join(err, markErr)
}

func modifyIndexOf(state tftypes.Value) (index uint64, ok bool) {
	var number big.Float
	if value := tfvalue.MembersOf(state)[modifyIndexAttribute]; !tfvalue.IsPresent(value) || value.As(&number) != nil {
		return 0, false
	}
	index, _ = number.Uint64()
	return index, true
}

// write leaves the blind mark to the session.
func (r record) write(ctx context.Context, private session.Private) diag.Diagnostics {
	var outdated []byte
	if r.outdated {
		outdated = []byte("true")
	}
	return append(session.WritePrivate(ctx, private, recordKey, r), private.SetKey(ctx, outdatedKey, outdated)...)
}
