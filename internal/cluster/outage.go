package cluster

import (
	"sync"
	"time"
)

// A verdict lapses once nobody has asked for this long: a later resource waits afresh.
const verdictLife = 10 * time.Second

// outage remembers that a client of each kind has already given up.
type outage struct {
	atPlan, atApply verdict
}

func (o *outage) end() {
	o.atPlan.record(nil)
	o.atApply.record(nil)
}

type verdict struct {
	mu      sync.Mutex
	failure *UnreachableError
	asked   time.Time
}

func (v *verdict) record(failure *UnreachableError) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.failure, v.asked = failure, time.Now()
}

func (v *verdict) current() *UnreachableError {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.asked) > verdictLife {
		v.failure = nil
	}
	v.asked = time.Now()
	return v.failure
}
