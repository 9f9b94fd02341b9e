package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// KeysDataSource is nomad_jwks.
var KeysDataSource = lookup("jwks", "Reads the public keys that verify workload identities, as for Vault's or Consul's JWT login. "+
	"Nomad adds a key at each rotation. It needs no token.", map[string]schema.Attribute{
	"id": fixedID(),
	"keys": schema.ListAttribute{
		Computed: true, ElementType: objectOf(nil, "key_id", "key_use", "key_type", "algorithm", "modulus", "exponent", "curve", "x"),
		MarkdownDescription: "The JSON Web Keys. An RSA key has `modulus` and `exponent`, and an Ed25519 key `curve` and `x`.",
	},
	"pem_keys": schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The same keys in PEM form."},
}, readKeys)

type keySet struct {
	ID   types.String `tfsdk:"id"`
	Keys []publicKey  `tfsdk:"keys"`
	PEMs []string     `tfsdk:"pem_keys"`
}

type publicKey struct {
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
	keys, err := nomad.PublicKeys(ctx, client)
	m.ID = types.StringValue("nomad-jwks")
	for _, key := range keys {
		pem, err := key.PEM()
		if err != nil {
			return nil, err
		}
		m.Keys, m.PEMs = append(m.Keys, publicKey(key)), append(m.PEMs, pem)
	}
	return nil, err
}
