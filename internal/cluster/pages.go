package cluster

import (
	"context"
	"maps"
	"net/url"
	"strconv"
)

const pageSize = 200

// A Pager goes through one of Nomad's lists, and gives each entry once.
type Pager[T any, K comparable] struct {
	Request Request
	Size    int
	Key     func(T) K

	token  string
	listed map[K]bool
}

// Next gives the entries that are new, and reports whether more follow.
func (p *Pager[T, K]) Next(ctx context.Context, client Client) (entries []T, more bool, err error) {
	paged := p.Request
	paged.Query = url.Values{"per_page": {strconv.Itoa(p.Size)}}
	maps.Copy(paged.Query, p.Request.Query)
	if p.token != "" {
		paged.Query.Set("next_token", p.token)
	}
	page, meta, err := Query[[]T](ctx, client, paged)
	if err != nil {
		return nil, false, err
	}
	entries = p.unlisted(page)
	if circles := len(entries) < len(page) || meta.NextToken == p.token; circles && meta.NextToken != "" {
		// Nomad compares its tokens as text, which is not the order of its lists: "prod-eu.x" comes before "prod.y", and "10" before "9".
		whole, err := Call[[]T](ctx, client, p.Request)
		return append(entries, p.unlisted(whole)...), false, err
	}
	p.token = meta.NextToken
	return entries, p.token != "", nil
}

func (p *Pager[T, K]) unlisted(page []T) (entries []T) {
	if p.listed == nil {
		p.listed = map[K]bool{}
	}
	for _, entry := range page {
		if key := p.Key(entry); !p.listed[key] {
			entries, p.listed[key] = append(entries, entry), true
		}
	}
	return entries
}

// List gives the entries of all pages.
func List[T any](ctx context.Context, client Client, request Request, id func(T) string) (all []T, err error) {
	pager := Pager[T, string]{Request: request, Size: pageSize, Key: id}
	for more := true; more; {
		var entries []T
		entries, more, err = pager.Next(ctx, client)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

// Pages gives a list's next page at each call. After an error the list ends, and each thing's own read reports the cause.
type Pages[K comparable, E any] func(ctx context.Context, client Client) (entries map[K]E, more bool)

// PagesOf keeps what summary says of each entry.
func PagesOf[T any, K comparable, E any](pager Pager[T, K], summary func(T) E) Pages[K, E] {
	pager.Request.Optional = true
	return func(ctx context.Context, client Client) (map[K]E, bool) {
		page, more, _ := pager.Next(ctx, client)
		entries := make(map[K]E, len(page))
		for _, entry := range page {
			entries[pager.Key(entry)] = summary(entry)
		}
		return entries, more
	}
}
