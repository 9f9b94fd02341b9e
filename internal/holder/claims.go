// Package holder notices when several resources name one thing in Nomad, so that none deletes what another still wants.
package holder

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Claims remember what this apply has written. Terraform may create a thing before it deletes
// the same thing under another address, as with create_before_destroy or a renamed resource.
type Claims[T any] struct {
	mu     sync.Mutex
	byName map[string]*Claim[T]
}

// A Claim is held while the thing is written or deleted.
type Claim[T any] struct {
	sync.Mutex
	// Carried is what a delete leaves for a create that follows it.
	Carried T
	// regions are those written to. An empty one is not known, and so stands for all.
	regions []string
}

// Lock waits until nobody else works on the thing of this name.
func (c *Claims[T]) Lock(name string) *Claim[T] {
	c.mu.Lock()
	if c.byName == nil {
		c.byName = map[string]*Claim[T]{}
	}
	claim := c.byName[name]
	if claim == nil {
		claim = &Claim[T]{}
		c.byName[name] = claim
	}
	c.mu.Unlock()
	claim.Lock()
	return claim
}

// AwaitTaken gives the other resources of this apply a moment to claim the thing. Terraform runs them in no fixed order,
// and tells a provider nothing of those that have yet to start. The wait ends once no new thing has come up for quiet.
func (c *Claims[T]) AwaitTaken(ctx context.Context, name, region string, quiet time.Duration) bool {
	tick := time.NewTicker(quiet / 100)
	defer tick.Stop()
	known, since := 0, time.Now()
	for ctx.Err() == nil && time.Since(since) < quiet {
		claim := c.Lock(name)
		taken := claim.Taken(region)
		if claim.Unlock(); taken {
			return true
		}
		c.mu.Lock()
		if len(c.byName) != known {
			known, since = len(c.byName), time.Now()
		}
		c.mu.Unlock()
		<-tick.C
	}
	return false
}

// Take notes that the configuration wants the thing to exist.
func (c *Claim[T]) Take(region string) { c.regions = append(c.regions, region) }

// Settle replaces a guess at the region with the one that Nomad reported.
func (c *Claim[T]) Settle(guess, region string) {
	if at := slices.Index(c.regions, guess); at >= 0 {
		c.regions = slices.Delete(c.regions, at, at+1)
	}
	c.Take(region)
}

// Taken reports whether deleting the thing would undo this apply's own work.
func (c *Claim[T]) Taken(region string) bool {
	return slices.ContainsFunc(c.regions, func(taken string) bool { return taken == "" || region == "" || taken == region })
}
