package cluster

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// ErrTimedOut means that a Poll has reached its limit.
var ErrTimedOut = errors.New("the wait has reached its limit")

// NoLimit is for a poll that its try or its context ends.
const NoLimit = 100 * 365 * 24 * time.Hour

// Poll calls try until it is done or fails, with growing pauses. The last try comes at the limit.
// It gives try's error, the context's, or ErrTimedOut.
func Poll(ctx context.Context, limit time.Duration, try func() (done bool, err error)) error {
	return PollAt(ctx, NewPace(limit), try)
}

// PollAt is Poll for a caller that adjusts the pace on the way.
func PollAt(ctx context.Context, pace *Pace, try func() (done bool, err error)) error {
	var failure error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		var done bool
		done, failure = try()
		if done || failure != nil {
			return struct{}{}, nil
		}
		return struct{}{}, ErrTimedOut
	}, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(0))
	if err != nil && ctx.Err() != nil {
		// The library gives the context's cause, by which callers could not tell an interruption.
		return ctx.Err()
	}
	return cmp.Or(failure, err)
}

// Await repeats a blocking query until its answer is as wanted, or the context ends.
func Await[T any](ctx context.Context, client Client, request Request, wanted func(T) bool) error {
	request.Wait = 5 * time.Second
	pace := NewPace(NoLimit)
	return PollAt(ctx, pace, func() (bool, error) {
		answer, meta, err := Query[T](ctx, client, request)
		request.After = meta.Index
		pace.Hurry()
		return err == nil && wanted(answer), err
	})
}

// A Pace spaces the tries of a poll, with jitter so that parallel resources spread out.
type Pace struct {
	backoff.ExponentialBackOff
	Deadline time.Time
	hurried  bool
}

// NewPace ends after the limit.
func NewPace(limit time.Duration) *Pace {
	return &Pace{
		ExponentialBackOff: backoff.ExponentialBackOff{
			InitialInterval: 50 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 1.8, RandomizationFactor: 0.5,
		},
		Deadline: time.Now().Add(limit),
	}
}

// Hurry makes the next try come at once, and the pauses after it begin anew. It is for a try that has waited by itself.
func (p *Pace) Hurry() {
	p.Reset()
	p.hurried = true
}

// NextBackOff implements backoff.BackOff.
func (p *Pace) NextBackOff() time.Duration {
	left, hurried := time.Until(p.Deadline), p.hurried
	p.hurried = false
	switch {
	case left <= 0:
		return backoff.Stop
	case hurried:
		return 0
	}
	return min(p.ExponentialBackOff.NextBackOff(), left)
}

// Pause sleeps, unless the context ends first.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
