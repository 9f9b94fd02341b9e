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
	Results: map[string]string{
		"id":       generic.AboutFixedID,
		"keys":     "The JSON Web Keys. An RSA key has `modulus` and `exponent`, and an Ed25519 key `curve` and `x`.",
		"pem_keys": "The public keys in PEM form.",
	},
})

type keySet struct {
	ID   string           `tfsdk:"id"`
	Keys []publicKeyModel `tfsdk:"keys"`
	PEMs []string         `tfsdk:"pem_keys"`
}

type publicKeyModel struct {
	ID        string `tfsdk:"key_id"`
	Use       string `tfsdk:"key_use"`
	Type      string `tfsdk:"key_type"`
	Algorithm string `tfsdk:"algorithm"`
	Modulus   string `tfsdk:"modulus"`
	Exponent  string `tfsdk:"exponent"`
	Curve     string `tfsdk:"curve"`
	X         string `tfsdk:"x"`
}

func readKeys(ctx context.Context, client cluster.Client, m *keySet) (*notice.Notice, error) {
	keys, err := store.PublicKeys(ctx, client)
	m.ID = "nomad-jwks"
	for _, key := range keys {
		pem, err := key.PEM()
		if err != nil {
			return nil, err
		}
		m.Keys, m.PEMs = append(m.Keys, publicKeyModel(key)), append(m.PEMs, pem)
	}
	return nil, err
}
