package session

import (
	"context"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// Listed reports false for an object that has to be read by name.
func (s *Session) Listed(ctx context.Context, catalog *store.Catalog, key store.ObjectKey) (store.ListVersion, bool) {
	source := ListSource[store.ObjectKey, store.ListVersion]{Whole: catalog.List}
	switch {
	case catalog.Whole && catalog.ByPrefix:
		source.Prefixed = func(key store.ObjectKey) string { return key.Name }
	case catalog.Whole:
		source.Prefixed = func(store.ObjectKey) string { return "" }
	default:
		source.Pages = catalog.Pages
	}
	if listVersion, found := s.lists.Of(catalog).Find(ctx, s, s.Cluster.ForPlan(), source, key); found {
		return listVersion, true
	}
	return "", false
}

// NodeIsGone asks once in a plan for each node, or takes many from Nomad's list.
func (s *Session) NodeIsGone(ctx context.Context, id string) bool {
	return OncePerPlan(s, "whether node "+id+" is gone", func() bool {
		if s.IsLonePlan() {
			if _, listed := s.Listed(ctx, store.NodeCatalog, store.ObjectKey{Name: id}); listed {
				return false
			}
		}
		return store.NodeIsGone(ctx, s.Cluster.ForPlan(), id)
	})
}

// OncePerPlan shares the answer to a question among the calls of one plan. Any other process asks each time.
func OncePerPlan[T any](s *Session, question string, ask func() T) T {
	if !s.IsLonePlan() {
		return ask()
	}
	stored, _ := s.answers.LoadOrStore(question, sync.OnceValue(ask))
	answer, _ := stored.(func() T)
	return answer()
}
