package generic

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// A wait is the time that the block timeouts gives an operation.
type wait struct {
	operation string
	limit     time.Duration
	deadline  time.Time
}

// TimeoutOf reads the block timeouts of a plan, a state or a configuration. The schema has validated it.
func TimeoutOf(raw tftypes.Value, operation string, fallback time.Duration) time.Duration {
	timeout, err := time.ParseDuration(tfvalue.StringOf(tfvalue.MembersOf(tfvalue.MembersOf(raw)[timeoutsBlock])[operation]))
	if err != nil {
		return fallback
	}
	return timeout
}

func (t *objectType[M, T]) waitFor(operation string, raw tftypes.Value) wait {
	fallback := session.DefaultTimeout
	if t.Storage != nil {
		fallback = storageTimeout
	}
	limit := TimeoutOf(raw, operation, fallback)
	return wait{operation, limit, time.Now().Add(limit)}
}

// while tries again as long as the error is the passing one, and gives that if the time runs out.
func (w wait) while(ctx context.Context, passing error, try func() error) error {
	var last error
	err := cluster.Poll(ctx, time.Until(w.deadline), func() (bool, error) {
		last = try()
		return !errors.Is(last, passing), nil
	})
	if err == nil || errors.Is(err, cluster.ErrTimedOut) {
		return last
	}
	return err
}

// explain adds to the passing error that it did not pass.
func (w wait) explain(err, passing error) error {
	if !errors.Is(err, passing) {
		return err
	}
	return fmt.Errorf("%w\n\nThat was still so after %s. To wait longer, raise timeouts.%s", err, session.Brief(w.limit), w.operation)
}
