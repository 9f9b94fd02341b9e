package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// A verdict lapses once nobody has asked for this long: a later resource waits afresh.
	verdictLife  = 10 * time.Second
	probeTimeout = 2 * time.Second
)

// A server answers this by itself, without a leader, a token, or any of Nomad's headers.
var regionsRequest = Request{Path: "/v1/regions", Shape: regexp.MustCompile(`^\s*\[\s*"[^"]*"(\s*,\s*"[^"]*")*\s*\]\s*$`)}

// Regions are those that the agent knows.
func (c Client) Regions(ctx context.Context) ([]string, error) {
	return Call[[]string](ctx, c, regionsRequest)
}

// A reach is how much has failed: the endpoint, one region, or one route in it.
type reach struct {
	inRegion      bool
	region, route string
}

var everything = reach{}

func (c Client) reachesOf(r Request) (region, route reach) {
	name := cmp.Or(r.Region, c.cluster.config.Region)
	family, _, _ := strings.Cut(strings.TrimPrefix(r.Path, "/v1/"), "/")
	return reach{inRegion: true, region: name}, reach{inRegion: true, region: name, route: "/v1/" + family}
}

func (r reach) String() string {
	switch {
	case !r.inRegion:
		return ""
	case r.route != "":
		return "route " + r.route
	case r.region == "":
		return "the agent's own region"
	}
	return fmt.Sprintf("region %q", r.region)
}

// outage remembers what a client of each kind has already given up on.
type outage struct {
	atPlan, atApply outageVerdicts
}

func (o *outage) end(reaches ...reach) {
	for _, answered := range reaches {
		o.atPlan.record(answered, nil)
		o.atApply.record(answered, nil)
	}
}

type outageVerdicts struct {
	mu  sync.Mutex
	all map[reach]outageVerdict
	// probing is held while a verdict is being reached. A request that began meanwhile would sit out a time-out of its own.
	probing sync.RWMutex
}

type outageVerdict struct {
	failure *UnreachableError
	asked   time.Time
}

func (v *outageVerdicts) record(on reach, failure *UnreachableError) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.all == nil {
		v.all = map[reach]outageVerdict{}
	}
	v.all[on] = outageVerdict{failure, time.Now()}
}

func (v *outageVerdicts) current(on reach) *UnreachableError {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	known := v.all[on]
	if known.failure == nil || time.Since(known.asked) > verdictLife {
		return nil
	}
	v.all[on] = outageVerdict{known.failure, time.Now()}
	return known.failure
}

// covering is the verdict, if any, that leaves no hope for a request to this region.
func (v *outageVerdicts) covering(region reach) *UnreachableError {
	return cmp.Or(v.current(everything), v.current(region))
}

// await is covering, once any probes have ended.
func (v *outageVerdicts) await(region reach) *UnreachableError {
	if v == nil {
		return nil
	}
	v.probing.RLock()
	defer v.probing.RUnlock()
	return v.covering(region)
}

// giveUp finds out how far the trouble reaches, so that just those whom it concerns are spared the same wait.
func (c Client) giveUp(ctx context.Context, r Request, token string, failure *UnreachableError) error {
	region, route := c.reachesOf(r)
	if c.verdicts != nil {
		c.verdicts.probing.Lock()
		defer c.verdicts.probing.Unlock()
	}
	if known := c.verdicts.covering(region); known != nil {
		return known
	}
	var leader string
	var regions []string
	var probes sync.WaitGroup
	probes.Go(func() {
		inRegion := leaderRequest
		inRegion.Region = r.Region
		leader = probe[string](ctx, c, inRegion, token)
	})
	probes.Go(func() { regions = probe[[]string](ctx, c, regionsRequest, token) })
	probes.Wait()

	failed := reachOfFailure(leader != "", regions, region, route)
	failure.Part = failed.String()
	switch {
	case failed == route && (r.Body != nil || r.Since != "") && failure.answered:
		failure.OnlyThisRequest = true
		failure.Cause += fmt.Sprintf(" on %s, though Nomad answers other requests. %s", failed, r.whyAlone())
		return failure
	case failed != everything:
		failure.Cause += fmt.Sprintf(". That concerns only %s: Nomad answers other requests", failed)
	}
	c.verdicts.record(failed, failure)
	return failure
}

// reachOfFailure takes the regions that the agent lists, which are none if it does not answer.
func reachOfFailure(regionHasLeader bool, regions []string, region, route reach) reach {
	isTheOnlyRegion := len(regions) == 1 && (region.region == "" || slices.Contains(regions, region.region))
	switch {
	case regionHasLeader:
		return route
	case len(regions) == 0, isTheOnlyRegion:
		return everything
	}
	return region
}

// probe gives the zero value for any failure. It takes no slot, since stalled requests may hold them all.
func probe[T any](ctx context.Context, c Client, r Request, token string) (value T) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	targets := c.cluster.targets
	answers := make(chan []byte, len(targets))
	for _, target := range targets {
		go func() {
			got, _ := c.cluster.exchange(ctx, target, r, nil, token)
			answers <- got.body
		}()
	}
	for range targets {
		if json.Unmarshal(<-answers, &value) == nil {
			break
		}
	}
	return value
}

// wasPassedOn is true of a write to a region that the agent knows. If that meets an unknown region, it is the authoritative one.
func (c Client) wasPassedOn(ctx context.Context, r Request, token string) bool {
	asked := cmp.Or(r.Region, c.cluster.config.Region)
	return r.writes() && (asked == "" || slices.Contains(probe[[]string](ctx, c, regionsRequest, token), asked))
}

// An unknownRegionError adds the name, which Nomad leaves out.
type unknownRegionError struct {
	error
	asked reach
}

func (e unknownRegionError) Unwrap() error { return e.error }

// AsOutage is for a thing that has been in a region: if the servers no longer know that, it is down. Other errors stay as they are.
func AsOutage(err error) error {
	if unknown, ok := errors.AsType[unknownRegionError](err); ok {
		cause := fmt.Sprintf("Nomad has no path to %s", unknown.asked)
		return &UnreachableError{Cause: cause, Part: unknown.asked.String()}
	}
	return err
}
