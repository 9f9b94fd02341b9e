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
	case catalog.ByPrefix:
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
	ask := func() bool { return store.NodeIsGone(ctx, s.Cluster.ForPlan(), id) }
	if !s.IsLonePlan() {
		return ask()
	}
	stored, _ := s.goneNodes.LoadOrStore(id, sync.OnceValue(func() bool {
		_, listed := s.Listed(ctx, store.NodeCatalog, store.ObjectKey{Name: id})
		return !listed && ask()
	}))
	isGone, _ := stored.(func() bool)
	return isGone()
}
