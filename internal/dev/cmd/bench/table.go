//go:build unix

package main

import (
	"fmt"
	"time"
)

const latency = 50 * time.Millisecond

// delays are what the proxy adds to each request. Without one, the provider talks to Nomad directly.
var delays = []time.Duration{0, latency}

// timings are those of one operation.
type timings struct{ direct, distant samples }

func (t *timings) at(delay time.Duration) *samples {
	if delay == 0 {
		return &t.direct
	}
	return &t.distant
}

var withLatency = fmt.Sprint("With ", latency)

func printHead(distant string) {
	fmt.Printf("| Case | Direct | %s | Requests | Provider's CPU | CLI's CPU | Peak memory | State |\n", distant)
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|")
}

func printRow(name string, t timings) {
	near, far := t.direct.median(), t.distant.median()
	fmt.Printf("| %s | %.2f s | %.2f s | %.0f | %.2f s | %.2f s | %.0f MB | %.0f kB |\n",
		name, near.seconds, far.seconds, far.requests, near.cpuSeconds, near.cliCPUSeconds, max(near.peakMB, far.peakMB), near.stateKB)
}

// printRival follows our own row, and gives our time as a multiple of the rival's.
func printRival(name string, theirs, ours timings) {
	near, far := theirs.direct.median(), theirs.distant.median()
	fmt.Printf("| … %s | %.2f s (%.2f×) | %.2f s (%.2f×) | %.0f | | | | %.0f kB |\n", name,
		near.seconds, ours.direct.median().seconds/near.seconds, far.seconds, ours.distant.median().seconds/far.seconds, far.requests,
		near.stateKB)
}
