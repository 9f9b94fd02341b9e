package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestTreeCache_KeepsWhatFitsAndAtLeastTwo(t *testing.T) {
	for lines, want := range map[int]int{1: keptTrees, 100: 9, 1000: 2} {
		cache := newTreeCache(1 << 20)
		for i := range 2 * keptTrees {
			if _, err := cache.of(strings.Repeat(fmt.Sprintf("group \"%03d\" {}\n", i), lines)); err != nil {
				t.Fatal(err)
			}
		}
		bytes := 0
		for _, tree := range cache.byText.Values() {
			bytes += tree.bytes
		}
		if got := cache.byText.Len(); got != want || cache.bytes != bytes {
			t.Errorf("texts of %d lines: %d are kept, of %d bytes that count as %d", lines, got, bytes, cache.bytes)
		}
	}
}
