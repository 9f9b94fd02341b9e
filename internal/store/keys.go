package store

import (
	"cmp"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A PublicKey verifies workload identities. It is a JSON Web Key, whose numbers are in base64url.
type PublicKey struct {
	KeyID     string `json:"kid"`
	KeyUse    string `json:"use"`
	KeyType   string `json:"kty"`
	Algorithm string `json:"alg"`
	Modulus   string `json:"n"`
	Exponent  string `json:"e"`
	Curve     string `json:"crv"`
	X         string `json:"x"`
}

// PublicKeys waits for the first, since a new cluster has a leader a moment before it has a key.
func PublicKeys(ctx context.Context, client cluster.Client) ([]PublicKey, error) {
	var set struct{ Keys []PublicKey }
	err := pollReplica(ctx, client, replicationLimit, func() (done bool, err error) {
		set, err = cluster.Call[struct{ Keys []PublicKey }](ctx, client, cluster.Request{Path: cluster.KeysPath})
		return len(set.Keys) > 0, err
	})
	if errors.Is(err, errNotShown) {
		err = errors.New("Nomad has no key for workload identities yet; see the leader's log for the state of its keyring")
	}
	return set.Keys, err
}

// PEM is the key in PKIX form.
func (k PublicKey) PEM() (string, error) {
	var errs []error
	bytesOf := func(text string) []byte {
		decoded, err := base64.RawURLEncoding.DecodeString(text)
		errs = append(errs, err)
		return decoded
	}
	var key crypto.PublicKey
	switch {
	case k.KeyType == "RSA":
		key = &rsa.PublicKey{N: new(big.Int).SetBytes(bytesOf(k.Modulus)), E: int(new(big.Int).SetBytes(bytesOf(k.Exponent)).Int64())}
	case k.KeyType == "OKP" && k.Curve == "Ed25519":
		key = ed25519.PublicKey(bytesOf(k.X))
	default:
		return "", fmt.Errorf("the key %s is of the type %q, which this release of the provider cannot write as PEM",
			k.KeyID, k.KeyType+k.Curve)
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	err = cmp.Or(append(errs, err)...)
	if err != nil {
		return "", fmt.Errorf("decoding the key %s: %w", k.KeyID, err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})), nil
}
