package roster

import (
	"context"
	"sync"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// minGap bounds the rate of a feed's reads, however many resources wait.
const minGap = 200 * time.Millisecond

// A Feed shares one read of the whole cluster among all who wait, so that nobody polls a single node.
type Feed[T any] struct {
	mu    sync.Mutex
	value T
	began time.Time
}

// After gives a value whose read began after the given time, and when that was. Callers must not edit the value.
func (f *Feed[T]) After(ctx context.Context, earliest time.Time, read func() (T, error)) (value T, began time.Time, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.began.After(earliest) {
		return f.value, f.began, nil
	}
	if err := cluster.Pause(ctx, minGap-time.Since(f.began)); err != nil {
		return value, began, err
	}
	began = time.Now()
	value, err = read()
	if err == nil {
		f.value, f.began = value, began
	}
	return value, began, err
}
