// Package cluster is the connection to Nomad: addresses, TLS, credentials and retries.
//
// It alone decides which of four states the endpoint is in. A call returns
// ErrUnknown, an *UnreachableError, a refusal (ErrNoAddress or a *DeniedError),
// or whatever a ready Nomad answered.
//
// Requests bypass the client of nomad/api, whose errors drop the response
// headers. Only those tell Nomad's "not found" from a proxy's.
package cluster

import (
	"sync"
	"sync/atomic"
	"time"
)

// Together these stay under Nomad's default limit of 100 connections from one client.
const (
	maxRequests        = 32
	maxBlockingQueries = 48
)

// Cluster is one Nomad endpoint, shared by every resource of a provider configuration.
type Cluster struct {
	config  Config
	targets []*target
	// preferred is the target that answered last.
	preferred atomic.Int64
	writes    atomic.Uint64
	quickest  quickest

	requestSlots  chan struct{}
	blockingSlots chan struct{}
	outage        outage
	login         loginState
	// tokenWasAccepted spares asking again after each denial.
	tokenWasAccepted atomic.Bool

	variantsMu sync.Mutex
	variants   map[variant]*Cluster
}

type variant struct {
	address, token string
	ownToken       bool
}

// New checks the configuration. It makes no request.
func New(config Config) (*Cluster, error) {
	c := &Cluster{
		config:        config,
		requestSlots:  make(chan struct{}, maxRequests),
		blockingSlots: make(chan struct{}, maxBlockingQueries),
		variants:      map[variant]*Cluster{},
	}
	if config.Unknown {
		return c, nil
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	var err error
	c.targets, err = newTargets(config)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// With returns this cluster under another address or token; nil keeps the configured one.
func (c *Cluster) With(address, token *string) (*Cluster, error) {
	config := c.config
	if address != nil && *address != config.Address && *address != c.Address() {
		// These are other ways to the configured address, not to this one.
		config.Address, config.ConnectTo, config.Fallbacks = *address, "", nil
	}
	if token != nil {
		config.Token, config.JWT = *token, nil
	}
	if token == nil && config.Address == c.config.Address {
		return c, nil
	}

	c.variantsMu.Lock()
	defer c.variantsMu.Unlock()
	key := variant{config.Address, config.Token, token != nil}
	if c.variants[key] == nil {
		other, err := New(config)
		if err != nil {
			return nil, err
		}
		other.requestSlots = c.requestSlots
		if config.Address == c.config.Address {
			other.targets = c.targets
		}
		c.variants[key] = other
	}
	return c.variants[key], nil
}

// Unknown reports whether part of the configuration is not known yet.
func (c *Cluster) Unknown() bool { return c.config.Unknown }

// Address is the configured address, without any credentials in it.
func (c *Cluster) Address() string {
	if len(c.targets) == 0 {
		return ""
	}
	return c.targets[0].name
}

// Namespace is the one for a list that names none. It may be empty.
func (c *Cluster) Namespace() string { return c.config.Namespace }

// Secrets are the credentials in the configuration.
func (c *Cluster) Secrets() []string { return c.config.secrets() }

// ReadyTimeout is how long an apply waits for an answer.
func (c *Cluster) ReadyTimeout() time.Duration { return c.config.ReadyTimeout }

// Writes changes whenever a write is sent or ends, so that caches can notice it.
func (c *Cluster) Writes() uint64 { return c.writes.Load() }
