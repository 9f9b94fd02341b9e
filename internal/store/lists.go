package store

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// query takes names and values in turn, and leaves out the empty values.
func query(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	return values
}

// newestFirst is the order of Nomad's own client, with ties broken by the ID.
func newestFirst[T any](entries []T, created func(T) (index uint64, id string)) []T {
	slices.SortFunc(entries, func(a, b T) int {
		indexA, idA := created(a)
		indexB, idB := created(b)
		return cmp.Or(cmp.Compare(indexB, indexA), strings.Compare(idA, idB))
	})
	return entries
}

// Nomad fails on a prefix of a UUID that is not whole bytes.
var wholeBytes = regexp.MustCompile(`^([0-9a-f]{2}){0,4}`)

// listByUUID takes any prefix.
func listByUUID[T any](ctx context.Context, client cluster.Client, request cluster.Request, prefix string, id func(T) string) ([]T, error) {
	prefix = strings.ToLower(prefix)
	if sent := wholeBytes.FindString(prefix); sent != "" {
		request.Query.Set("prefix", sent)
	}
	entries, err := cluster.List(ctx, client, request, id)
	return slices.DeleteFunc(entries, func(entry T) bool { return !strings.HasPrefix(id(entry), prefix) }), err
}

// CheckPathSegment refuses a name that Nomad would take for another route, even if it is escaped.
func CheckPathSegment(name string) error {
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return errors.New(`must not be empty, "." or "..", or hold a "/": Nomad's API could not reach it`)
	}
	return nil
}
