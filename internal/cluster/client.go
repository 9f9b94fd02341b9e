package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	planRetries = 3 * time.Second
	// A leaderless server takes five seconds to say so.
	planTimeout    = 5600 * time.Millisecond
	requestTimeout = 20 * time.Second
	// A large jobspec gets a second more for each of these: Nomad can take half a minute to parse 5 MB.
	bytesPerSecond = 32 << 10
	pollInterval   = 250 * time.Millisecond
	aftermath      = 3 * time.Second
)

// A Client is a cluster together with how long its caller will wait for an answer.
type Client struct {
	cluster  *Cluster
	patience time.Duration
	timeout  time.Duration
	// verdicts let callers share one wait, where each would otherwise sit it out in turn.
	verdicts *outageVerdicts
	// region, unless it is empty, is that of each request that names none.
	region string
	// token, unless it is empty, is sent in place of the configured credentials.
	token string
}

// ForPlan is for a plan: a few seconds in all, however many resources ask.
func (c *Cluster) ForPlan() Client {
	return Client{cluster: c, patience: planRetries, timeout: planTimeout, verdicts: &c.outage.atPlan}
}

// ForApply is for an apply: it retries until the ready timeout.
func (c *Cluster) ForApply() Client {
	client := c.Within(c.config.ReadyTimeout)
	client.verdicts = &c.outage.atApply
	return client
}

// Within retries for as long as given.
func (c *Cluster) Within(patience time.Duration) Client {
	return Client{cluster: c, patience: patience, timeout: min(max(patience/4, planTimeout), requestTimeout)}
}

// As sends this token in place of the configured credentials.
func (c Client) As(token string) Client {
	c.token = token
	return c
}

// Cluster is where the client's requests go.
func (c Client) Cluster() *Cluster { return c.cluster }

// In asks this region in place of the configured one.
func (c Client) In(region string) Client {
	c.region = region
	return c
}

// GaveUp reports whether any call would fail at once, because another has just waited in vain.
func (c Client) GaveUp() bool { return c.verdicts.current(everything) != nil }

// Aftermath is for the short look at a write that was interrupted before its answer.
func Aftermath(interrupted context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(interrupted), aftermath)
}

func (c Client) do(ctx context.Context, r Request) (answer, error) {
	switch {
	case r.writes() && r.Repeat.rule == undeclared:
		return answer{}, fmt.Errorf("%s %s does not say how it may be repeated, which is a bug in the provider", r.Method, r.Path)
	case c.cluster.config.Unknown:
		return answer{}, ErrUnknown
	case len(c.cluster.targets) == 0:
		return answer{}, ErrNoAddress
	}
	if r.writes() {
		c.cluster.writes.Add(1)
		defer c.cluster.writes.Add(1)
	}
	r.Region = cmp.Or(r.Region, c.region)
	return c.authenticated(ctx, r.Region, func(token string) (answer, error) { return c.retry(ctx, r, token) })
}

// retry sends the request until Nomad answers, for as long as the client's patience and the request's Repeat allow.
func (c Client) retry(ctx context.Context, r Request, token string) (answer, error) {
	d := &delivery{Client: c, request: r, token: token, began: time.Now()}
	if r.Body != nil {
		body, err := json.Marshal(r.Body)
		if err != nil {
			return answer{}, fmt.Errorf("encoding the request for %s: %w", r.Path, err)
		}
		d.body = body
	}

	err := Poll(ctx, c.patience, func() (bool, error) { return d.try(ctx) })
	switch {
	case err == nil:
		return d.got, nil
	case ctx.Err() != nil:
		err = d.interrupted(ctx)
	case errors.Is(err, ErrTimedOut):
		d.last.Waited = time.Since(d.began)
		err = c.giveUp(ctx, r, token, d.last)
	}
	if r.writes() && (d.maybeDelivered || ctx.Err() != nil) {
		err = unsettledError{err}
	}
	return d.got, err
}

// A delivery is the attempts at one request.
type delivery struct {
	Client
	request Request
	body    []byte
	token   string
	began   time.Time

	got answer
	// last is nil until an attempt has gone unanswered. maybeDelivered means that one of those may have reached Nomad.
	last           *UnreachableError
	maybeDelivered bool
}

// try is done without an answer if a look shows that an earlier attempt has landed.
func (d *delivery) try(ctx context.Context) (done bool, err error) {
	r := d.request
	if r.next(d.maybeDelivered) == lookFirst {
		landed, err := r.Repeat.landed(ctx)
		if landed || err != nil {
			return true, err
		}
	}
	d.got, err = d.tryTargets(ctx, r, d.body, d.token)
	region, route := d.reachesOf(r)
	failure, unreachable := errors.AsType[*UnreachableError](err)
	switch {
	case errors.Is(err, ErrUnknownRegion):
		return true, unknownRegionError{err, region}
	case !unreachable, ctx.Err() != nil:
		return true, err
	case failure.Waited > 0, r.Optional:
		return true, failure
	}
	d.last, d.maybeDelivered = failure, d.maybeDelivered || failure.maybeDelivered
	if r.next(d.maybeDelivered) == stop {
		return true, fmt.Errorf("%s. %w", failure.Cause, ErrOutcomeUnknown)
	}
	// One thing may be all that fails on a route, so each request has its try. Only the wait is shared.
	if known := d.verdicts.current(route); known != nil {
		return true, known
	}
	return false, nil
}

// interrupted keeps the cause when a deadline ends the retries.
func (d *delivery) interrupted(ctx context.Context) error {
	if d.last == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ctx.Err()
	}
	d.last.Waited = time.Since(d.began)
	return d.last
}

// tryTargets asks each address once, beginning with the one that answered last.
func (c Client) tryTargets(ctx context.Context, r Request, body []byte, token string) (answer, error) {
	release, err := c.takeSlot(ctx, &r)
	if err != nil {
		return answer{}, err
	}
	defer release()
	region, route := c.reachesOf(r)
	if known := c.verdicts.await(region); known != nil {
		return answer{}, known
	}

	targets := c.cluster.targets
	timeout := max(c.timeout/time.Duration(len(targets)), 2*time.Second) + time.Duration(len(body)/bytesPerSecond)*time.Second + r.Slow
	if r.After > 0 {
		timeout += r.Wait + r.Wait/16
	}
	first := int(c.cluster.preferred.Load())
	var causes []string
	all := &UnreachableError{}
	for i := range targets {
		at := (first + i) % len(targets)
		attempt, cancel := context.WithTimeout(ctx, timeout)
		got, err := c.cluster.exchange(attempt, targets[at], r, body, token)
		cancel()
		if errors.Is(err, ErrUnknownRegion) && c.wasPassedOn(ctx, r, token) {
			err = &UnreachableError{Cause: targets[at].label() + " has no path to the authoritative region, which has to take this write"}
		}
		failure, unreachable := errors.AsType[*UnreachableError](err)
		if !unreachable {
			c.cluster.preferred.Store(int64(at))
			c.cluster.outage.end(everything, region, route)
			return got, err
		}
		causes = append(causes, failure.Cause)
		all.Unresolved = all.Unresolved || failure.Unresolved
		all.answered = all.answered || failure.answered
		all.maybeDelivered = all.maybeDelivered || failure.maybeDelivered
		if r.next(failure.maybeDelivered) != resend {
			// To give the write to another address is to repeat it.
			c.cluster.preferred.Store(int64((at + 1) % len(targets)))
			break
		}
	}
	all.Cause = strings.Join(causes, "; ")
	return answer{}, all
}

// takeSlot turns a blocking query into a poll when too many are open, so that they starve nothing.
func (c Client) takeSlot(ctx context.Context, r *Request) (release func(), err error) {
	if r.After > 0 {
		select {
		case c.cluster.blockingSlots <- struct{}{}:
			return func() { <-c.cluster.blockingSlots }, nil
		default:
			r.After = 0
			if err := Pause(ctx, 4*pollInterval); err != nil {
				return nil, err
			}
		}
	}
	select {
	case c.cluster.requestSlots <- struct{}{}:
		return func() { <-c.cluster.requestSlots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
