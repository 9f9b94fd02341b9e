package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const (
	// A few things are cheaper to read one by one than to find in a large cluster's list.
	// So each page has to be earned by this many things that the list did not hold.
	readsPerPage = 4
	// A configuration with more things than this is not a small one.
	fewThings = 10
)

// A ListSource is one of Nomad's lists. E is what it says of the thing under the key K.
type ListSource[K comparable, E any] struct {
	// Pages begins the list anew. It may come in several parts, which are fetched side by side.
	Pages func() []cluster.Pages[K, E]
	// Whole and Prefixed are for a list that Nomad gives only whole. It is asked for by a prefix of the names that Prefixed gives.
	Whole    func(ctx context.Context, client cluster.Client, prefix string) map[K]E
	Prefixed func(K) string
}

// A SharedList spares the refreshes of one plan a read each. It can only prove that a thing has not
// changed, because Nomad silently leaves out what a token may not list. What it lacks is read by name.
type SharedList[K comparable, E any] struct {
	mu     sync.Mutex
	writes uint64
	// asked are all things so far, and missed those that were asked for in vain since the last fetch.
	asked   map[K]bool
	missed  []K
	fetches int
	entries map[K]E
	// parts are those that have pages left. prefixes are those that have been tried.
	parts    []cluster.Pages[K, E]
	prefixes []string
}

// Find reports false if the thing has to be read by name.
func (l *SharedList[K, E]) Find(
	ctx context.Context, s *Session, client cluster.Client, source ListSource[K, E], key K,
) (entry E, found bool) {
	if !s.Ledger.OnePlan {
		// Nothing tells where one plan ends, and so when a list has become stale.
		return entry, false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	writes := client.Cluster().Writes()
	if l.entries == nil || l.writes != writes {
		l.writes, l.fetches, l.asked, l.missed, l.entries, l.prefixes = writes, 0, map[K]bool{}, nil, map[K]E{}, nil
		if source.Pages != nil {
			l.parts = source.Pages()
		}
	}
	if !l.asked[key] {
		l.asked[key] = true
		small := s.listedThings.Add(1) <= fewThings
		missed := l.noteIfMissed(source, key)
		if missed && earnsFetch(len(l.missed), l.fetches, small, source.Prefixed != nil) {
			l.fetch(ctx, client, source)
		}
	}
	entry, found = l.entries[key]
	return entry, found && client.Cluster().Writes() == writes
}

// noteIfMissed notes a thing that a further fetch could bring.
func (l *SharedList[K, E]) noteIfMissed(source ListSource[K, E], key K) bool {
	_, found := l.entries[key]
	if source.Prefixed != nil {
		found = slices.ContainsFunc(l.prefixes, func(prefix string) bool { return strings.HasPrefix(source.Prefixed(key), prefix) })
	} else if len(l.parts) == 0 {
		return false
	}
	if !found {
		l.missed = append(l.missed, key)
	}
	return !found
}

// earnsFetch is the rule by which a small configuration never downloads a large cluster's list.
func earnsFetch(missed, fetches int, small, whole bool) bool {
	switch {
	case small && whole:
		return false
	case !small && fetches == 0:
		return missed > 1
	}
	return missed > readsPerPage
}

func (l *SharedList[K, E]) fetch(ctx context.Context, client cluster.Client, source ListSource[K, E]) {
	if source.Prefixed != nil {
		names := make([]string, len(l.missed))
		for i, key := range l.missed {
			names[i] = source.Prefixed(key)
		}
		prefix := sharedPrefix(names)
		l.prefixes = append(l.prefixes, prefix)
		maps.Copy(l.entries, source.Whole(ctx, client, prefix))
	}
	pages, more := make([]map[K]E, len(l.parts)), make([]bool, len(l.parts))
	var fetching sync.WaitGroup
	for i, next := range l.parts {
		fetching.Go(func() { pages[i], more[i] = next(ctx, client) })
	}
	fetching.Wait()
	var left []cluster.Pages[K, E]
	for i, page := range pages {
		maps.Copy(l.entries, page)
		if more[i] {
			left = append(left, l.parts[i])
		}
	}
	l.parts, l.missed = left, nil
	l.fetches++
}

// sharedPrefix ends before a number, since the things that are yet to come will have other ones.
func sharedPrefix(names []string) string {
	first, last := slices.Min(names), slices.Max(names)
	length := 0
	for length < min(len(first), len(last)) && first[length] == last[length] && !unicode.IsDigit(rune(first[length])) {
		length++
	}
	return strings.ToValidUTF8(first[:length], "")
}

// SharedLists has a list for each name.
type SharedLists[N, K comparable, E any] struct{ lists sync.Map }

// Of makes the list at its first use.
func (all *SharedLists[N, K, E]) Of(name N) *SharedList[K, E] {
	stored, _ := all.lists.LoadOrStore(name, &SharedList[K, E]{})
	list, _ := stored.(*SharedList[K, E])
	return list
}
