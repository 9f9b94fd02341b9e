package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// defaultHandover lets a write that runs beside this one take the default away from another method.
const defaultHandover = 3 * time.Second

// authMethods see to it that the default, of which Nomad allows one, is not lost on its way from one method to another.
type authMethods struct {
	Named[AuthMethod]
	// awaitsDefault means that this apply is known to take the default away from the method that has it.
	awaitsDefault bool
}

type methodWrite func(context.Context, AuthMethod) (*Object[AuthMethod], error)

// refusedDefault holds the write of a method that has waited for the default in vain. At -parallelism=1, the other's turn comes only then.
var refusedDefault turns[func(context.Context) error]

func (a authMethods) Create(ctx context.Context, client cluster.Client, key ObjectKey, value AuthMethod) (*Object[AuthMethod], error) {
	return a.writeWithDefault(ctx, client, value, func(ctx context.Context, value AuthMethod) (*Object[AuthMethod], error) {
		return a.Named.Create(ctx, client, key, value)
	})
}

func (a authMethods) Update(
	ctx context.Context, client cluster.Client, live *Object[AuthMethod], value AuthMethod,
) (*Object[AuthMethod], error) {
	stored, err := a.writeWithDefault(ctx, client, value, func(ctx context.Context, value AuthMethod) (*Object[AuthMethod], error) {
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

// writeWithDefault leaves the default to handOverDefault, if another method still has it.
func (a authMethods) writeWithDefault(
	ctx context.Context, client cluster.Client, value AuthMethod, write methodWrite,
) (stored *Object[AuthMethod], err error) {
	// The write's own error is the one to report.
	_ = pollReplica(ctx, client, defaultHandover, func() (bool, error) {
		stored, err = write(ctx, value)
		return !errors.Is(err, cluster.ErrDefaultTaken), nil
	})
	if !errors.Is(err, cluster.ErrDefaultTaken) {
		return stored, err
	}

	turn := refusedDefault.take(client, "")
	defer turn.Unlock()
	// The other may have let go since the last try.
	stored, err = write(ctx, value)
	if !errors.Is(err, cluster.ErrDefaultTaken) {
		return stored, err
	}
	refusal := fmt.Errorf("%w. Only one method can be the default, so set default to false on that one, and apply again", err)
	switch {
	case turn.notes != nil:
		return nil, refusal
	case !a.awaitsDefault:
		// If this apply frees the default all the same, the cluster must not be left without one.
		turn.notes = func(ctx context.Context) error {
			_, err := write(ctx, value)
			return err
		}
		return nil, refusal
	}
	meanwhile := value
	meanwhile.Default = false
	stored, err = write(ctx, meanwhile)
	if err != nil {
		return stored, err
	}
	turn.notes = func(ctx context.Context) error {
		_, err := a.Named.Update(ctx, client, stored, value)
		return err
	}
	return &Object[AuthMethod]{Key: stored.Key, Value: value.shown(), Unconfirmed: Caveat{notice.New("The default follows later",
		"Nomad has %s, and this apply makes it the default as soon as the other method has given that up.", a.Describe(stored.Key))}}, nil
}

func handOverDefault(ctx context.Context, client cluster.Client) error {
	turn := refusedDefault.take(client, "")
	defer turn.Unlock()
	write := turn.notes
	turn.notes = nil
	if write == nil {
		return nil
	}
	if err := write(ctx); err != nil {
		return fmt.Errorf("no auth method is the default now, since the write of the new one has failed; apply again: %w", err)
	}
	return nil
}
