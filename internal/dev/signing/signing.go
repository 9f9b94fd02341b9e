// Package signing makes throwaway OpenPGP keys, for releases that are served on loopback.
package signing

import (
	"bytes"
	"errors"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// A Key lives in memory only. Public is its armoured public half.
type Key struct {
	ID, Public string
	entity     *openpgp.Entity
}

// NewKey makes an RSA key, the kind that the registries take.
func NewKey() (*Key, error) {
	entity, err := openpgp.NewEntity("Throwaway key", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoRSA, RSABits: 2048})
	if err != nil {
		return nil, err
	}
	var public strings.Builder
	writer, err := armor.Encode(&public, openpgp.PublicKeyType, nil)
	if err != nil {
		return nil, err
	}
	err = errors.Join(entity.Serialize(writer), writer.Close())
	return &Key{ID: entity.PrimaryKey.KeyIdString(), Public: public.String(), entity: entity}, err
}

// Sign gives a binary, detached signature.
func (k *Key) Sign(message []byte) ([]byte, error) {
	var signature bytes.Buffer
	err := openpgp.DetachSign(&signature, k.entity, bytes.NewReader(message), nil)
	return signature.Bytes(), err
}
