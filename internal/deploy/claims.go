package deploy

import (
	"slices"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// Claims remember what this apply has written. Terraform may create a thing before it deletes
// the same thing under another address, as with create_before_destroy or a renamed resource.
type Claims struct {
	mu     sync.Mutex
	byName map[string]*Claim
}

// A Claim is held while the thing is written or deleted.
type Claim struct {
	sync.Mutex
	// regions are those written to. An empty one is not known, and so stands for all.
	regions []string
	// counts outlive a purge, for a create that follows it.
	counts job.Counts
}

// Lock waits until nobody else works on the thing of this name.
func (c *Claims) Lock(name string) *Claim {
	c.mu.Lock()
	if c.byName == nil {
		c.byName = map[string]*Claim{}
	}
	claim := c.byName[name]
	if claim == nil {
		claim = &Claim{}
		c.byName[name] = claim
	}
	c.mu.Unlock()
	claim.Lock()
	return claim
}

func (c *Claims) lockJob(key job.Key) *Claim { return c.Lock(key.String()) }

// Take notes that the configuration wants the thing to exist.
func (c *Claim) Take(region string) { c.regions = append(c.regions, region) }

// settle replaces a guess at the region with the one that Nomad reported.
func (c *Claim) settle(guess, region string) {
	if at := slices.Index(c.regions, guess); at >= 0 {
		c.regions = slices.Delete(c.regions, at, at+1)
	}
	c.Take(region)
}

// Taken reports whether deleting the thing would undo this apply's own work.
func (c *Claim) Taken(region string) bool {
	return slices.ContainsFunc(c.regions, func(taken string) bool { return taken == "" || region == "" || taken == region })
}
