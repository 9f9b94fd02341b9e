package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Variables is their store.
var Variables Store[Variable] = variableStore{}

// A Variable is written to where its key says, whatever its Path and Namespace.
type Variable struct {
	Path, Namespace string
	Items           map[string]string
	// Lock shows only to a management token.
	Lock *struct{ ID string }
}

type variableStore struct{}

func (variableStore) Describe(key ObjectKey) string {
	return fmt.Sprintf("variable %q in namespace %q", key.Name, key.Namespace)
}

func (variableStore) Origin(ObjectKey) Provenance { return Created }

func variableRequest(key ObjectKey, capability string) cluster.Request {
	return cluster.Request{
		Path: "/v1/var/" + strings.ReplaceAll(url.PathEscape(key.Name), "%2F", "/"), Namespace: key.Namespace,
		Needs: capability + " on the variable's path",
	}
}

func (variableStore) Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[Variable], error) {
	return Read[Variable](ctx, client, key, variableRequest(key, "read"))
}

func (v variableStore) Create(ctx context.Context, client cluster.Client, key ObjectKey, value Variable) (*Object[Variable], error) {
	return v.put(ctx, client, key, nil, value)
}

func (v variableStore) Update(
	ctx context.Context, client cluster.Client, live *Object[Variable], value Variable,
) (*Object[Variable], error) {
	return v.put(ctx, client, live.Key, live, value)
}

func (v variableStore) put(
	ctx context.Context, client cluster.Client, key ObjectKey, base *Object[Variable], value Variable,
) (*Object[Variable], error) {
	if len(value.Items) == 0 {
		// A plan cannot tell items that are missing from ones under ignore_changes.
		return nil, notice.New("The variable has no items", "This apply has to write %s. Set items or items_wo.", v.Describe(key))
	}
	request := variableRequest(key, "write")
	request.Method, request.Query, request.Repeat = http.MethodPut, base.checkAndSet(), cluster.Freely
	request.Body = struct{ Items map[string]string }{value.Items}
	stored, err := cluster.Call[json.RawMessage](ctx, client, request)
	if err == nil {
		return decode[Variable](key, stored)
	}
	if !errors.Is(err, cluster.ErrConflict) {
		return nil, err
	}
	live, err := v.afterConflict(ctx, client, key, base)
	if err == nil && (live == nil || !maps.Equal(live.Value.Items, value.Items)) {
		// With our items, the conflict would have been with our own write, whose answer was lost.
		return nil, ErrChanged
	}
	return live, err
}

func (v variableStore) Delete(ctx context.Context, client cluster.Client, base *Object[Variable]) error {
	request := variableRequest(base.Key, "destroy")
	request.Method, request.Query, request.Repeat = http.MethodDelete, base.checkAndSet(), cluster.Freely
	if _, err := cluster.Call[cluster.Nothing](ctx, client, request); !errors.Is(err, cluster.ErrConflict) {
		return err
	}
	live, err := v.afterConflict(ctx, client, base.Key, base)
	if live != nil {
		return ErrChanged
	}
	return err
}

// afterConflict reads the variable again. If it has not changed, only a lock can have caused the conflict.
func (v variableStore) afterConflict(
	ctx context.Context, client cluster.Client, key ObjectKey, base *Object[Variable],
) (*Object[Variable], error) {
	live, err := v.Get(ctx, client, key)
	if err != nil || live == nil || live.Stamp != base.stamp() {
		return live, err
	}
	lock := "a lock"
	if live.Value.Lock != nil {
		// The whole ID would let a reader release it.
		lock = fmt.Sprintf("the lock %.8s", live.Value.Lock.ID)
	}
	return nil, notice.New("The variable is locked",
		"A process holds %s on %s, as \"nomad var lock\" does, so Nomad lets nobody else write or delete it. "+
			"Nothing was changed. End that process, or wait until it releases the lock, and apply again.", lock, v.Describe(key))
}
