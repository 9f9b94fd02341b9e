package cluster

import (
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
