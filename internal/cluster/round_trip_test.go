package cluster

import (
	"testing"
	"time"
)

func TestRoundTrip_IsTheQuickestOfEnoughAnswers(t *testing.T) {
	var c Cluster
	for _, took := range []time.Duration{90, 50, 70, 80, 60, 300, 55, 52, 51} {
		c.quickest.note(took)
	}
	if got := c.RoundTrip(); got != 0 {
		t.Errorf("after 9 answers: got %d", got)
	}
	c.quickest.note(1000)
	if got := c.RoundTrip(); got != 50 {
		t.Errorf("after 10 answers: got %d", got)
	}
}
