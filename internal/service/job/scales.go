package job

import (
	"context"
	"sync"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

const (
	// Not every CLI gives a sign of an apply, in which anything may scale a job between two lookups.
	// So until a refresh has shown that this is a plan, an answer is shared only this long.
	scaleLife = 2 * time.Second
	// A lookup waits this long for another's answer. After that its own time-out and fallback count.
	scaleWait = time.Second
)

// scales share Nomad's answer among the lookups of one job's counts.
type scales struct {
	mu    sync.Mutex
	reads map[scaleKey]*scaleRead
}

// A scaleKey has the cluster, because a lookup may have its own address and token.
type scaleKey struct {
	cluster *cluster.Cluster
	job     stored.Key
}

type scaleRead struct {
	began  time.Time
	writes uint64
	done   chan struct{}
	scale  *stored.Scale
	err    error
}

func (s *Shared) getScale(ctx context.Context, client cluster.Client, key stored.Key) (*stored.Scale, error) {
	if !s.IsLonePlan() {
		return stored.GetScale(ctx, client, key)
	}
	read, first := s.scales.join(scaleKey{client.Cluster(), key}, s.Cluster.Writes(), s.Phase() == phase.Plan)
	if first {
		defer close(read.done)
		read.scale, read.err = stored.GetScale(ctx, client, key)
		return read.scale, read.err
	}
	select {
	case <-read.done:
		if read.err == nil && read.writes == s.Cluster.Writes() {
			return read.scale, nil
		}
	case <-time.After(scaleWait):
	}
	return stored.GetScale(ctx, client, key)
}

// join reports true if the caller is to make the read.
func (s *scales) join(key scaleKey, writes uint64, planning bool) (read *scaleRead, first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	read = s.reads[key]
	if read != nil && read.writes == writes && (planning || time.Since(read.began) < scaleLife) {
		return read, false
	}
	if s.reads == nil {
		s.reads = map[scaleKey]*scaleRead{}
	}
	s.reads[key] = &scaleRead{began: time.Now(), writes: writes, done: make(chan struct{})}
	return s.reads[key], true
}
