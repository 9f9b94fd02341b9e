package cluster

import (
	"context"
	"maps"
	"net/url"
	"strconv"
)

const pageSize = 200

// List gives the entries of all pages, each once.
func List[T any](ctx context.Context, client Client, request Request, id func(T) string) ([]T, error) {
	paged := request
	paged.Query = url.Values{"per_page": {strconv.Itoa(pageSize)}}
	maps.Copy(paged.Query, request.Query)

	var all []T
	listed, followed := map[string]bool{}, map[string]bool{}
	for {
		page, meta, err := Query[[]T](ctx, client, paged)
		if err != nil {
			return nil, err
		}
		for _, entry := range page {
			if key := id(entry); !listed[key] {
				all, listed[key] = append(all, entry), true
			}
		}
		switch {
		case meta.NextToken == "":
			return all, nil
		case followed[meta.NextToken]:
			// Older releases compare the indexes in their tokens as text, and so can go round in a circle.
			return Call[[]T](ctx, client, request)
		}
		followed[meta.NextToken] = true
		paged.Query.Set("next_token", meta.NextToken)
	}
}
