package stored

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFieldGroups_BeginAsReleased(t *testing.T) {
	const released = 67
	words := strings.Fields(strings.Join(slices.Collect(strings.Lines(fieldGroups))[:released], "| "))
	if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(words, " ")))); got != "64749835daad588f" {
		t.Errorf("a released line has changed: %s", got)
	}
}

func TestKnownFields_SurviveTheirEncodingFromASetAndFromAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		fields, listed := knownFields{}, []byte{}
		for _, group := range groupedFields() {
			// A group is missing, whole or lacks some.
			for _, sum := range group[:[]int{0, len(group), random.IntN(len(group))}[random.IntN(3)]] {
				fields[sum] = true
			}
		}
		fields[hashField("Novelty", fmt.Sprint(round))] = true
		if got := decodeKnownFields(fields.encode()); !maps.Equal(got, fields) {
			t.Fatalf("round %d: %d fields came back as %d others", round, len(fields), len(got))
		}

		for sum := range fields {
			listed = append(listed, sum[:]...)
		}
		if !maps.Equal(decodeKnownFields(EncodeKnownFields(listed)), fields) {
			t.Fatalf("round %d: a plain list has changed the fields", round)
		}
	}
}
