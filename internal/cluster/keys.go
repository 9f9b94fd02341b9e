package cluster

import (
	"cmp"
	"context"
	"slices"
)

// KeysPath has the public keys of workload identities. It takes no token.
const KeysPath = "/.well-known/jwks.json"

// KeyIDs asks once, and gives none if that fails.
func (c Client) KeyIDs(ctx context.Context) (ids []string) {
	set, _ := Call[struct{ Keys []struct{ KID string } }](ctx, c, Request{Path: KeysPath, Optional: true})
	for _, key := range set.Keys {
		ids = append(ids, key.KID)
	}
	slices.Sort(ids)
	return ids
}

// OldestKey is the Raft index at which the oldest signing key was made. It is 0 unless the token is a management token.
func (c Client) OldestKey(ctx context.Context) (index uint64) {
	keys, _ := Call[[]struct{ CreateIndex uint64 }](ctx, c, Request{Path: "/v1/operator/keyring/keys", Optional: true})
	for _, key := range keys {
		index = min(cmp.Or(index, key.CreateIndex), key.CreateIndex)
	}
	return index
}
