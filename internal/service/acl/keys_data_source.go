package acl

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// KeysDataSource is nomad_jwks.
var KeysDataSource = generic.NewLookup(generic.Lookup[keySet]{
	Name: "jwks", Read: readKeys,
	Description: "Reads the public keys that verify workload identities, as for Vault's or Consul's JWT login. " +
		"Nomad adds a key at each rotation.",
	Results: generic.Results{
		"id":       generic.AboutFixedID,
		"pem_keys": "The public keys in PEM form, in the order of `keys`.",
	}.WithNested("keys", "The JSON Web Keys.", generic.Results{
		"key_id":    "The key's ID, which a JWT names in its header `kid`.",
		"key_use":   "What the key is for: `sig`, for signatures.",
		"key_type":  "The kind of key: `RSA`, or `OKP` for an Ed25519 key.",
		"algorithm": "The signing algorithm: `RS256` or `EdDSA`.",
		"modulus":   "The modulus of an RSA key, in base64url. Empty for another kind.",
		"exponent":  "The exponent of an RSA key, in base64url. Empty for another kind.",
		"curve":     "The curve of an `OKP` key, which is `Ed25519`. Empty for another kind.",
		"x":         "The public part of an `OKP` key, in base64url. Empty for another kind.",
	}),
})

type keySet struct {
	ID      string
	Keys    []store.PublicKey
	PEMKeys []string
}

func readKeys(ctx context.Context, client cluster.Client, m *keySet) (*notice.Notice, error) {
	keys, err := store.PublicKeys(ctx, client)
	m.ID, m.Keys = "nomad-jwks", keys
	for _, key := range keys {
		pem, err := key.PEM()
		if err != nil {
			return nil, err
		}
		m.PEMKeys = append(m.PEMKeys, pem)
	}
	return nil, err
}
