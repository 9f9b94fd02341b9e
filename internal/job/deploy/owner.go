package deploy

import (
	"fmt"
	"slices"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
)

// A Deployer applies or destroys the job of one resource.
type Deployer struct {
	Cluster  *cluster.Cluster
	Ledger   *ledger.Ledger
	Holder   ledger.Holder
	Released *Handovers[Predecessor]
	Progress func(string)
}

// Thing is the ledger's name for a job. Without a region, it is in that of the agent.
func Thing(key stored.Key) ledger.Thing {
	if key.Region == "" {
		return ledger.Thing{Name: key.String(), ByDefault: true}
	}
	return ledger.Thing{Name: key.String(), Place: fmt.Sprintf("region %q", key.Region)}
}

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
func (b *Handovers[T]) Leave(next Successor, old stored.Key, value T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if next.KeyIsFinal {
		old = next.Key
	}
	b.left = append(b.left, handover[T]{old, !next.KeyIsFinal, value})
}

// Any reports whether something waits to be taken.
func (b *Handovers[T]) Any() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.left) > 0
}

// Take gives each value once. Jobs of one ID in two regions are strangers, so a key without a region is no wildcard.
func (b *Handovers[T]) Take(key stored.Key) (values []T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isFor := func(left handover[T]) bool { return left.successor == key }
	if !slices.ContainsFunc(b.left, isFor) {
		isFor = func(left handover[T]) bool { return left.guessed && key.ID != "" && left.successor.Matches(key) }
	}
	for _, left := range b.left {
		if isFor(left) {
			values = append(values, left.value)
		}
	}
	b.left = slices.DeleteFunc(b.left, isFor)
	return values
}
