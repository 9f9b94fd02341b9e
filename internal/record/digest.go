package record

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
)

// A Digest stands for a secret that the state may not hold. The official provider writes one without a salt.
type Digest struct {
	Hash string `json:"hash"`
	Salt string `json:"salt,omitempty"`
}

// NewDigest has a salt of its own.
func NewDigest(secret string) Digest { return digestOf(secret, rand.Text()) }

func digestOf(secret, salt string) Digest {
	return Digest{fmt.Sprintf("%x", sha256.Sum256([]byte(salt+secret))), salt}
}

// Exists is false of the zero value, which matches nothing.
func (d Digest) Exists() bool { return d.Hash != "" }

// Matches reports whether the digest was taken of this secret.
func (d Digest) Matches(secret string) bool { return d == digestOf(secret, d.Salt) }

// WriteOnly is the digest of what was last applied for a write-only argument.
func (p Private) WriteOnly(argument string) Digest {
	digest, _ := read[Digest](p, argument+digestSuffix) // One that cannot be read matches nothing.
	return digest
}

// SetWriteOnly takes the zero value for an argument that is to leave no trace.
func (p Private) SetWriteOnly(argument string, digest Digest) {
	if digest.Exists() {
		write(p, argument+digestSuffix, digest)
	} else {
		p.drop(argument + digestSuffix)
	}
}
