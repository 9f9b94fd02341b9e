package cluster

import (
	"sync"
	"time"
)

// leastAnswers is how many have to come before the quickest is taken for the distance, and not for a server that is busy just now.
const leastAnswers = 10

// quickest is the shortest time that Nomad has taken to answer.
type quickest struct {
	mu      sync.Mutex
	answers int
	took    time.Duration
}

func (q *quickest) note(took time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.answers == 0 || took < q.took {
		q.took = took
	}
	q.answers++
}

// RoundTrip is the time of the way to Nomad and back. It is 0 while too little is known.
func (c *Cluster) RoundTrip() time.Duration {
	c.quickest.mu.Lock()
	defer c.quickest.mu.Unlock()
	if c.quickest.answers < leastAnswers {
		return 0
	}
	return c.quickest.took
}
