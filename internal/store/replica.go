package store

import (
	"context"
	"errors"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const (
	// A region that fails to replicate tries again after half a minute.
	replicationLimit = time.Minute
	// A healthy replica lags by less than this.
	replicationLag = 2 * time.Second
)

var errNotShown = errors.New("this region does not show the write yet; check its replication from the authoritative region")

// pollReplica ends with the first error, or with errNotShown once the limit or the ready timeout has passed.
func pollReplica(ctx context.Context, client cluster.Client, limit time.Duration, try func() (done bool, err error)) error {
	err := cluster.Poll(ctx, min(limit, client.Cluster().ReadyTimeout()), try)
	if errors.Is(err, cluster.ErrTimedOut) {
		return errNotShown
	}
	return err
}
