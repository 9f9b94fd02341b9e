package nomad

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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

// Named is the store of a type that Nomad keeps under a name, and overwrites without check-and-set.
//
// Such writes go to the authoritative region, and reads come from the local replica. So a write ends
// only when the replica shows it: what depends on the object is checked against that replica too.
type Named[T any] struct {
	// Noun is how messages speak of the type, and Route is its path without the name.
	Noun, Route string
	// ReadNeeds and WriteNeeds are the ACL capabilities to name after a 403.
	ReadNeeds, WriteNeeds string
	// Origins lists the objects that are not Created.
	Origins map[string]Origin
}

// Describe implements Store.
func (n Named[T]) Describe(key Key) string { return fmt.Sprintf("%s %q", n.Noun, key.Name) }

// Origin implements Store.
func (n Named[T]) Origin(key Key) Origin { return n.Origins[key.Name] }

// Get implements Store.
func (n Named[T]) Get(ctx context.Context, client cluster.Client, key Key) (*Object[T], error) {
	return Read[T](ctx, client, key, cluster.Request{Path: n.path(key), Needs: n.ReadNeeds})
}

// Create implements Store.
func (n Named[T]) Create(ctx context.Context, client cluster.Client, key Key, value T) (*Object[T], error) {
	return n.put(ctx, client, key, nil, value)
}

// Update implements Store.
func (n Named[T]) Update(ctx context.Context, client cluster.Client, live *Object[T], value T) (*Object[T], error) {
	return n.put(ctx, client, live.Key, live, value)
}

func (n Named[T]) path(key Key) string { return n.Route + "/" + url.PathEscape(key.Name) }

func (n Named[T]) put(ctx context.Context, client cluster.Client, key Key, base *Object[T], value T) (*Object[T], error) {
	body, err := base.mergeOnWrite(value)
	if err != nil {
		return nil, err
	}
	_, err = cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: n.path(key), Needs: n.WriteNeeds, Body: body,
		// To send it blindly could overwrite what someone has written since.
		Repeat: cluster.AfterLooking(func(ctx context.Context) (bool, error) {
			live, err := n.Get(ctx, client, key)
			if err != nil || live.stamp() == base.stamp() {
				return false, err
			}
			if !live.holds(value) {
				return false, ErrChanged
			}
			return true, nil
		}),
	})
	if err != nil {
		return nil, err
	}
	stored, err := n.await(ctx, client, key, replicationLimit, func(live *Object[T]) bool {
		// A write that changes nothing is not replicated.
		return live != nil && (live.Stamp != base.stamp() || live.holds(value))
	})
	if err != nil {
		return &Object[T]{Key: key, Value: value, Unconfirmed: err}, nil
	}
	return stored, nil
}

// Delete implements Store.
func (n Named[T]) Delete(ctx context.Context, client cluster.Client, base *Object[T]) error {
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodDelete, Path: n.path(base.Key), Needs: n.WriteNeeds,
		Repeat: cluster.AfterLooking(func(ctx context.Context) (bool, error) {
			live, err := n.Get(ctx, client, base.Key)
			if live != nil && live.Stamp.CreateIndex != base.Stamp.CreateIndex {
				return false, ErrChanged
			}
			return err == nil && live == nil, err
		}),
	})
	gone := func(live *Object[T]) bool { return live == nil || live.Stamp.CreateIndex != base.Stamp.CreateIndex }
	switch _, rejected := errors.AsType[*cluster.RejectedError](err); {
	case err == nil:
		// The delete stands, whatever the replica says. The wait only spares a create that follows it a stale read.
		_, _ = n.await(ctx, client, base.Key, replicationLimit, gone)
	case rejected && !errors.Is(err, cluster.ErrInUse):
		// Nomad answers 500 for an object that is gone already.
		if live, readErr := n.await(ctx, client, base.Key, replicationLag, gone); readErr == nil && live == nil {
			return nil
		}
	}
	return err
}

// await reads the object until it is as wanted.
func (n Named[T]) await(ctx context.Context, client cluster.Client, key Key, limit time.Duration, wanted func(*Object[T]) bool) (*Object[T], error) {
	deadline := time.Now().Add(min(limit, client.Cluster().ReadyTimeout()))
	for pace := cluster.NewBackOff(); ; {
		live, err := n.Get(ctx, client, key)
		switch {
		case err != nil || wanted(live):
			return live, err
		case time.Now().After(deadline):
			return nil, errNotShown
		}
		if err := cluster.Pause(ctx, pace.NextBackOff()); err != nil {
			return nil, err
		}
	}
}
