package diff

import (
	"strings"
	"testing"
)

func TestChanges_ShortenDigests(t *testing.T) {
	image := func(start, rest string) string {
		return "shop/api@sha256:" + start + strings.Repeat(rest, 64-len(start))
	}
	const start = "0123456789ab"
	for name, c := range map[string]struct{ before, after, want string }{
		"two digests":    {image(start, "c"), image("f", "e"), "shop/api@sha256:0123456789ab… -> shop/api@sha256:feeeeeeeeeee…"},
		"a tag before":   {"shop/api:1", image(start, "c"), "shop/api:1 -> shop/api@sha256:0123456789ab…"},
		"the same start": {image(start, "c"), image(start, "d"), image(start, "c") + " -> " + image(start, "d")},
		"no digest":      {"sha256:" + start + "c", "b", "sha256:" + start + "c -> b"},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(image string) *Reading {
				return readText(t, "job \"j\" {\ngroup \"g\" {\ntask \"t\" {\nconfig { image = \""+image+"\" }\n}\n}\n}")
			}
			wantLines(t, changesBetween(with(c.before), with(c.after)), "group[g].task[t].config.image: "+c.want, "group[g]: replaces allocations")
		})
	}
}
