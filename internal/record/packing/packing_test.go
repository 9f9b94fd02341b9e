package packing

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"
)

// With another dictionary, a released state would unpack to other hashes, and show as drift or not open at all.
func TestDictionary_IsAsReleased(t *testing.T) {
	if got := fmt.Sprintf("%x", sha256.Sum256(dictionary)); got != "73bf8a36f534c0aa992e9e82ac23691f3976e8ee5f337cd85a58c09b14afa732" {
		t.Errorf("the dictionary has changed, to %s", got)
	}
}

func TestUnpack_GivesWhatWasPacked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		value := []byte("{")
		for range random.IntN(50) {
			from := random.IntN(len(dictionary) - 100)
			value = fmt.Appendf(value, "%s%x", dictionary[from:from+random.IntN(100)], random.Uint64())
		}
		small := Pack(value)
		if got, err := Unpack(small); err != nil || !bytes.Equal(got, value) || !Is(small) || !bytes.Equal(Pack(small), small) {
			t.Fatalf("%s came back as %s, %v", value, got, err)
		}
	}
}

func TestUnpack_PassesOnPlainValuesAndRefusesCutOnes(t *testing.T) {
	for _, plain := range []string{"", `{"applied":{}}`, `"holder"`, "true"} {
		if got, err := Unpack([]byte(plain)); err != nil || string(got) != plain {
			t.Errorf("%q: got %q, %v", plain, got, err)
		}
	}
	whole := Pack([]byte(`{"submitted":"0123456789abcdef"}`))
	if got, err := Unpack(whole[:len(whole)/2]); err == nil {
		t.Errorf("half of a value gave %q", got)
	}
}
