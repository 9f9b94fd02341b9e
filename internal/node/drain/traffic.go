package drain

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// quietAfter is how long Terraform is given to begin the next create or destroy that was waiting for one to end.
const quietAfter = 2 * time.Second

// Traffic is the nodes that come and go in one apply. A provider does not see the plan, and so learns of each only when its turn comes.
type Traffic struct {
	mu        sync.Mutex
	arriving  int
	cordons   int
	leaving   map[string]int
	turns     map[taskGroup]string
	lastEvent time.Time
	givenBack sync.Map
}

func (t *Traffic) note(event func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.leaving == nil {
		t.leaving, t.turns = map[string]int{}, map[taskGroup]string{}
	}
	event()
	t.lastEvent = time.Now()
}

// Arriving holds drains back until the wait for a new node has ended.
func (t *Traffic) Arriving() (ended func()) {
	t.note(func() { t.arriving++ })
	return func() { t.note(func() { t.arriving-- }) }
}

// cordoning holds drains back until more nodes have been made ineligible.
func (t *Traffic) cordoning() (ended func()) {
	t.note(func() { t.cordons++ })
	return func() { t.note(func() { t.cordons-- }) }
}

func (t *Traffic) noteLeaving(ids []string, change int) {
	t.note(func() {
		for _, id := range ids {
			t.leaving[id] += change
		}
	})
}

func (t *Traffic) leavingIDs() (ids []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, runs := range t.leaving {
		if runs > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// noteGivenBack stops the pool's other drains, whose work would meet the same fault, or move to a node that was given back.
func (t *Traffic) noteGivenBack(pool string) { t.givenBack.Store(pool, true) }

func (t *Traffic) wasGivenBack(pool string) bool {
	_, was := t.givenBack.Load(pool)
	return was
}

// takeTurn keeps the drains of two nodes from each stopping a part of what a service has, unseen by the other.
// The node has its turn with these services until its next call.
func (t *Traffic) takeTurn(nodeID string, groups []taskGroup) (granted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.turns, func(_ taskGroup, holder string) bool { return holder == nodeID })
	if slices.ContainsFunc(groups, func(group taskGroup) bool { return t.leaving[t.turns[group]] > 0 }) {
		return false
	}
	for _, group := range groups {
		t.turns[group] = nodeID
	}
	return true
}

func (t *Traffic) expectsNodes() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.arriving > 0
}

// Settle waits until the new nodes are there, and the others that leave have had the time to become ineligible.
func (t *Traffic) Settle(ctx context.Context) error {
	t.note(func() {})
	pace := cluster.NewPace(cluster.NoLimit)
	pace.MaxInterval = quietAfter / 10
	return cluster.PollAt(ctx, pace, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.arriving == 0 && t.cordons == 0 && time.Since(t.lastEvent) >= quietAfter, nil
	})
}
