package deploy

import (
	"slices"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Handovers carry what the delete of a replacement leaves to the create that follows. Terraform passes nothing between the two.
type Handovers[T any] struct {
	mu   sync.Mutex
	left []handover[T]
}

type handover[T any] struct {
	successor stored.Key
	// guessed means that the plan did not know the new key. Most often it stays. If it does not, nobody comes for this.
	guessed bool
	value   T
}

// Leave is for the delete of the job under the old key.
func (h *Handovers[T]) Leave(next record.Successor, old stored.Key, value T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if next.KeyIsFinal {
		old = next.Key
	}
	h.left = append(h.left, handover[T]{old, !next.KeyIsFinal, value})
}

// Take gives each value once. Jobs of one ID in two regions are strangers, so a key without a region is no wildcard.
func (h *Handovers[T]) Take(key stored.Key) (values []T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	isFor := func(left handover[T]) bool { return left.successor == key }
	if !slices.ContainsFunc(h.left, isFor) {
		isFor = func(left handover[T]) bool { return left.guessed && key.ID != "" && left.successor.Matches(key) }
	}
	for _, left := range h.left {
		if isFor(left) {
			values = append(values, left.value)
		}
	}
	h.left = slices.DeleteFunc(h.left, isFor)
	return values
}
