package deploy

import (
	"fmt"
	"slices"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
)

// A Deployer applies or destroys the job of one resource.
type Deployer struct {
	Cluster  *cluster.Cluster
	Ledger   *ledger.Ledger
	Holder   ledger.Holder
	Released *Bequests[Former]
	Progress func(string)
}

// Thing is the ledger's name for a job. Without a region, it is in that of the agent.
func Thing(key job.Key) ledger.Thing {
	if key.Region == "" {
		return ledger.Thing{Name: key.String(), ByDefault: true}
	}
	return ledger.Thing{Name: key.String(), Place: fmt.Sprintf("region %q", key.Region)}
}

// Bequests carry what the delete of a replacement leaves to the create that follows. Terraform passes nothing between the two.
type Bequests[T any] struct {
	mu   sync.Mutex
	left []bequest[T]
}

type bequest[T any] struct {
	heir job.Key
	// guessed means that the plan did not know the new key. Most often it stays. If it does not, nobody comes for this.
	guessed bool
	value   T
}

// Leave is for the delete of the job under the old key.
func (b *Bequests[T]) Leave(next Successor, old job.Key, value T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if next.KeyIsFinal {
		old = next.Key
	}
	b.left = append(b.left, bequest[T]{old, !next.KeyIsFinal, value})
}

// Any reports whether something waits to be taken.
func (b *Bequests[T]) Any() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.left) > 0
}

// Take gives each value once. Jobs of one ID in two regions are strangers, so a key without a region is no wildcard.
func (b *Bequests[T]) Take(key job.Key) (values []T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isFor := func(left bequest[T]) bool { return left.heir == key }
	if !slices.ContainsFunc(b.left, isFor) {
		isFor = func(left bequest[T]) bool { return left.guessed && key.ID != "" && left.heir.Matches(key) }
	}
	for _, left := range b.left {
		if isFor(left) {
			values = append(values, left.value)
		}
	}
	b.left = slices.DeleteFunc(b.left, isFor)
	return values
}
