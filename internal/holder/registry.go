package holder

import (
	"crypto/rand"
	"sync"
)

// NewID names one resource in the state, which keeps it in private state. A provider never learns a resource's address.
func NewID() string { return rand.Text()[:12] }

// A Registry notes who holds each thing. A refresh shows all holders to one process, which an apply does not.
type Registry struct {
	mu    sync.Mutex
	first map[string]string
}

// Note reports whether another holder of the thing came first.
func (r *Registry) Note(thing, id string) (later bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.first == nil {
		r.first = map[string]string{}
	}
	if r.first[thing] == "" {
		r.first[thing] = id
	}
	return r.first[thing] != id
}

// First is empty if nobody holds the thing.
func (r *Registry) First(thing string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.first[thing]
}
