package stored

import (
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestScaleInFlight_GrowsWithTheTimeThatTheWriteTook(t *testing.T) {
	for took, want := range map[time.Duration]time.Duration{
		5 * time.Millisecond:   100 * time.Millisecond,
		300 * time.Millisecond: 600 * time.Millisecond,
		time.Minute:            5 * time.Second,
	} {
		acctest.Equal(t, "the pause after "+took.String(), scaleInFlight(took), want)
	}
}
