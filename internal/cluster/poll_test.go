package cluster

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestPoll(t *testing.T) {
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		limit time.Duration
		// The try with this number is done, or fails.
		last      int
		failure   error
		cancelled bool
		want      error
		wantTries int
	}{
		"done at once":        {limit: time.Minute, last: 1, wantTries: 1},
		"done later":          {limit: time.Minute, last: 3, wantTries: 3},
		"a failure":           {limit: time.Minute, last: 2, failure: broken, want: broken, wantTries: 2},
		"no time":             {last: 2, want: ErrTimedOut, wantTries: 1},
		"a last try":          {limit: 10 * time.Millisecond, last: 3, want: ErrTimedOut, wantTries: 2},
		"an interruption":     {limit: time.Minute, last: 2, cancelled: true, want: context.Canceled, wantTries: 1},
		"done, and cancelled": {limit: time.Minute, last: 1, cancelled: true, wantTries: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			if c.cancelled {
				cancel(errors.New("a cause of its own"))
			}
			tries := 0
			err := Poll(ctx, c.limit, func() (bool, error) {
				tries++
				if tries < c.last {
					return false, nil
				}
				return c.failure == nil, c.failure
			})
			if !errors.Is(err, c.want) || tries != c.wantTries {
				t.Errorf("%s: got %v after %d tries", name, err, tries)
			}
		})
	}
}
