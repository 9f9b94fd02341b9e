package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// The same apply may be taking the default away from another method.
const defaultHandover = 10 * time.Second

// authMethods see to it that the default, of which Nomad allows one, is not lost on its way from one method to another.
type authMethods struct{ Named[AuthMethod] }

type methodWrite func(context.Context) (*Object[AuthMethod], error)

// refusedDefault holds the write of a method that has waited for the default in vain. At -parallelism=1, the other's turn comes only then.
var refusedDefault turns[methodWrite]

func (a authMethods) Create(ctx context.Context, client cluster.Client, key ObjectKey, value AuthMethod) (*Object[AuthMethod], error) {
	return awaitingDefault(ctx, client, func(ctx context.Context) (*Object[AuthMethod], error) {
		return a.Named.Create(ctx, client, key, value)
	})
}

func (a authMethods) Update(
	ctx context.Context, client cluster.Client, live *Object[AuthMethod], value AuthMethod,
) (*Object[AuthMethod], error) {
	stored, err := awaitingDefault(ctx, client, func(ctx context.Context) (*Object[AuthMethod], error) {
		return a.Named.Update(ctx, client, live, value)
	})
	if err == nil && live.Value.Default && !value.Default {
		err = handOverDefault(ctx, client)
	}
	return stored, err
}

func (a authMethods) Delete(ctx context.Context, client cluster.Client, live *Object[AuthMethod]) error {
	err := a.Named.Delete(ctx, client, live)
	if err == nil && live.Value.Default {
		err = handOverDefault(ctx, client)
	}
	return err
}

func awaitingDefault(ctx context.Context, client cluster.Client, write methodWrite) (stored *Object[AuthMethod], err error) {
	// The write's own error is the one to report.
	_ = pollReplica(ctx, client, defaultHandover, func() (bool, error) {
		stored, err = write(ctx)
		return !errors.Is(err, cluster.ErrDefaultTaken), nil
	})
	if !errors.Is(err, cluster.ErrDefaultTaken) {
		return stored, err
	}
	turn := refusedDefault.take(client, "")
	defer turn.Unlock()
	// The other may have let go since the last try.
	stored, err = write(ctx)
	if errors.Is(err, cluster.ErrDefaultTaken) {
		turn.notes = write
		err = fmt.Errorf("%w. Only one method can be the default, so set default to false on that one. If this apply does so later on, "+
			"it then writes this method too, and the next apply brings the state up to date", err)
	}
	return stored, err
}

func handOverDefault(ctx context.Context, client cluster.Client) error {
	turn := refusedDefault.take(client, "")
	defer turn.Unlock()
	write := turn.notes
	turn.notes = nil
	if write == nil {
		return nil
	}
	if _, err := write(ctx); err != nil {
		return fmt.Errorf("no auth method is the default now, since the write of the new one has failed; apply again: %w", err)
	}
	return nil
}
