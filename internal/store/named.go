package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Named is the store of a type that Nomad keeps under a name, and overwrites without check-and-set.
//
// Such writes go to the authoritative region, and reads come from the local replica. So a write ends
// only when the replica shows it: what depends on the object is checked against that replica too.
type Named[T any] struct {
	// Noun is how messages speak of the type, and Route is its path without the name.
	Noun, Route string
	// NameOnlyInBody means that a write goes to the Route itself.
	NameOnlyInBody bool
	// ListRoute confirms a 404 that lacks Nomad's headers, for a type of which nobody could check that it sends them.
	ListRoute string
	// ReadNeeds and WriteNeeds are the ACL capabilities to name after a 403.
	ReadNeeds, WriteNeeds string
	// Origins lists the objects that are not Created.
	Origins map[string]Provenance
	// DeleteNeedsCopy means that a region refuses to delete what it has yet to get, and does not pass that on.
	DeleteNeedsCopy bool
	// Unsent are fields of Nomad's answer that a write must not send back.
	Unsent []string
	// Merge, if it is set, keeps what the live object has below the top level, and the body does not know.
	Merge func(live, body map[string]json.RawMessage)
	// Secrets gives the values that no error may repeat.
	Secrets func(T) []string
	// Text points to a field of free text, in which a change is harmless. Nomad's hash of an object joins its fields without separators,
	// so it misses a value that moves from one to the next. No other region then takes the update, and for some types not even the first.
	Text func(*T) *string
}

// Describe implements Store.
func (n Named[T]) Describe(key ObjectKey) string { return fmt.Sprintf("%s %q", n.Noun, key.Name) }

// Origin implements Store.
func (n Named[T]) Origin(key ObjectKey) Provenance { return n.Origins[key.Name] }

// Get implements Store.
func (n Named[T]) Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[T], error) {
	live, err := Read[T](ctx, client, key, cluster.Request{Path: n.path(key), Needs: n.ReadNeeds, BareNotFound: n.ListRoute != ""})
	if !errors.Is(err, cluster.ErrBareNotFound) {
		return live, err
	}
	type listed struct{ Name string }
	all, err := cluster.Call[[]listed](ctx, client, cluster.Request{Path: n.ListRoute, Needs: n.ReadNeeds})
	if slices.Contains(all, listed{key.Name}) {
		return Read[T](ctx, client, key, cluster.Request{Path: n.path(key), Needs: n.ReadNeeds})
	}
	return nil, err
}

// Create implements Store.
func (n Named[T]) Create(ctx context.Context, client cluster.Client, key ObjectKey, value T) (*Object[T], error) {
	return n.put(ctx, client, key, nil, value)
}

// Update implements Store.
func (n Named[T]) Update(ctx context.Context, client cluster.Client, live *Object[T], value T) (*Object[T], error) {
	if n.Text != nil && onlyMovesTexts(asShown(live.Value), asShown(value)) {
		return n.putByDetour(ctx, client, live, value)
	}
	stored, err := n.put(ctx, client, live.Key, live, value)
	if err != nil || n.Text == nil || stored.Stamp != live.Stamp || stored.holds(value) {
		return stored, err
	}
	return n.putByDetour(ctx, client, stored, value)
}

// path without a name is where Nomad assigns one.
func (n Named[T]) path(key ObjectKey) string {
	return strings.TrimSuffix(n.Route+"/"+url.PathEscape(key.Name), "/")
}

func (n Named[T]) put(ctx context.Context, client cluster.Client, key ObjectKey, base *Object[T], value T) (*Object[T], error) {
	// To send it blindly could overwrite what someone has written since.
	answer, err := n.write(ctx, client, key, base, value, cluster.AfterLooking(func(ctx context.Context) (bool, error) {
		live, err := n.Get(ctx, client, key)
		if err != nil || live.stamp() == base.stamp() {
			return false, err
		}
		if !live.holds(value) {
			return false, ErrChanged
		}
		return true, nil
	}))
	if err != nil {
		return nil, err
	}
	return n.readBack(ctx, client, cmp.Or(answer, &Object[T]{Key: key, Value: value}), func(live *Object[T]) bool {
		switch {
		case live.Stamp != base.stamp():
			return true
		case answer != nil:
			return live.hash == answer.hash
		}
		// A write that changes nothing is not replicated.
		return live.holds(value)
	}), nil
}

// write gives the object that Nomad answers with, which not every type has.
func (n Named[T]) write(
	ctx context.Context, client cluster.Client, key ObjectKey, base *Object[T], value T, repeat cluster.Repeat,
) (*Object[T], error) {
	body, err := base.mergeOnWrite(value)
	if err != nil {
		return nil, err
	}
	if n.Merge != nil && base != nil {
		var live map[string]json.RawMessage
		_ = json.Unmarshal(base.raw, &live) // mergeOnWrite has decoded it.
		n.Merge(live, body)
	}
	if base != nil {
		maps.DeleteFunc(body, func(name string, _ json.RawMessage) bool { return slices.Contains(n.Unsent, name) })
	}
	request := cluster.Request{Method: http.MethodPut, Path: n.path(key), Needs: n.WriteNeeds, Body: body, Repeat: repeat}
	if n.NameOnlyInBody {
		request.Path = n.Route
	}
	if n.Secrets != nil {
		request.Secrets = n.Secrets(value)
	}
	raw, err := cluster.Call[json.RawMessage](ctx, client, request)
	answer, _ := decode[T](key, raw)
	return answer, err
}

// readBack waits until this region shows a write that has landed. If it never does, what was written has to do.
func (n Named[T]) readBack(ctx context.Context, client cluster.Client, written *Object[T], shows func(live *Object[T]) bool) *Object[T] {
	stored, err := n.await(ctx, client, written.Key, replicationLimit, func(live *Object[T]) bool { return live != nil && shows(live) })
	if err != nil {
		return &Object[T]{Key: written.Key, Value: written.Value, Unconfirmed: err, raw: written.raw}
	}
	return stored
}

// Delete implements Store.
func (n Named[T]) Delete(ctx context.Context, client cluster.Client, base *Object[T]) error {
	if base.region == "" {
		return n.delete(ctx, client, client, base)
	}
	witness := client.In(base.region)
	live, err := n.Get(ctx, witness, base.Key)
	switch {
	case live == nil:
		return err
	case n.DeleteNeedsCopy:
		return n.delete(ctx, witness, witness, live)
	}
	return n.delete(ctx, client, witness, live)
}

// delete looks for its effect in the region that has shown the object, which is that of the witness.
func (n Named[T]) delete(ctx context.Context, client, witness cluster.Client, base *Object[T]) error {
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodDelete, Path: n.path(base.Key), Needs: n.WriteNeeds,
		Repeat: cluster.AfterLooking(func(ctx context.Context) (bool, error) {
			live, err := n.Get(ctx, witness, base.Key)
			if live != nil && live.Stamp.CreateIndex != base.Stamp.CreateIndex {
				return false, ErrChanged
			}
			return err == nil && live == nil, err
		}),
	})
	gone := func(live *Object[T]) bool { return live == nil || live.Stamp.CreateIndex != base.Stamp.CreateIndex }
	switch _, rejected := errors.AsType[*cluster.RejectedError](err); {
	case err == nil:
		// The delete stands, whatever the replica says. The wait spares a create that follows it a stale read.
		if _, err := n.await(ctx, witness, base.Key, replicationLimit, gone); errors.Is(err, errNotShown) {
			return Caveat{notice.New("The delete has not reached this region", "The authoritative region has deleted %s, but this one "+
				"still has it, and honours it. Check its replication.", n.Describe(base.Key))}
		}
	case rejected && !errors.Is(err, cluster.ErrInUse) && !errors.Is(err, cluster.ErrHasNodes):
		// Nomad answers 500 for an object that is gone already.
		if live, readErr := n.await(ctx, witness, base.Key, replicationLag, gone); readErr == nil && live == nil {
			return nil
		}
	}
	return err
}

// await reads the object until it is as wanted.
func (n Named[T]) await(
	ctx context.Context, client cluster.Client, key ObjectKey, limit time.Duration, wanted func(*Object[T]) bool,
) (*Object[T], error) {
	var live *Object[T]
	err := pollReplica(ctx, client, limit, func() (done bool, err error) {
		live, err = n.Get(ctx, client, key)
		return err == nil && wanted(live), err
	})
	if err != nil {
		return nil, err
	}
	return live, nil
}
