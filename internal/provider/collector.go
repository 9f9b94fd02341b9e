package provider

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// usualHeap is what the heap may grow to between two collections.
	usualHeap = 112 << 20
	// With more alive than fits in that, a memory limit would make the collector run without pause. The least percentage does not.
	leastGCPercent, mostGCPercent = 50, 800
)

func gcPercentFor(liveBytes uint64) int {
	percent := int(100*usualHeap/max(liveBytes, 1<<20)) - 100
	return min(max(percent, leastGCPercent), mostGCPercent)
}

// paceCollector runs again after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercentFor(live[0].Value.Uint64()))
	garbage := new([32]byte)
	runtime.AddCleanup(garbage, func(struct{}) { paceCollector() }, struct{}{})
}
