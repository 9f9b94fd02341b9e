// Package object reads and writes what Nomad stores whole under one path: variables, namespaces and the like.
package object

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A Ref says where an object is.
type Ref struct {
	// Name is how messages speak of it.
	Name string
	// Path is already escaped.
	Path, Namespace string
	// Inside names the member of the answer that holds the object, if it is wrapped.
	Inside string
	// ReadNeeds and WriteNeeds are the ACL capabilities to name after a 403.
	ReadNeeds, WriteNeeds string
	// BuiltIn objects exist in every cluster, and cannot be deleted.
	BuiltIn bool
	// Shared objects have fields that Terraform does not manage, and that a write must keep.
	Shared bool
}

// An Object is the JSON with its indexes.
type Object struct {
	JSON                     json.RawMessage `json:"-"`
	CreateIndex, ModifyIndex uint64
}

// Get is nil only if Nomad itself says that there is no such object.
func (r Ref) Get(ctx context.Context, client cluster.Client) (*Object, error) {
	raw, err := cluster.Call[json.RawMessage](ctx, client, cluster.Request{Path: r.Path, Namespace: r.Namespace, Needs: r.ReadNeeds})
	if errors.Is(err, cluster.ErrNotFound) {
		return nil, nil
	}
	if err == nil && r.Inside != "" {
		var wrapper map[string]json.RawMessage
		err = json.Unmarshal(raw, &wrapper)
		raw = wrapper[r.Inside]
	}
	if err != nil {
		return nil, err
	}
	live := &Object{JSON: raw}
	if err := json.Unmarshal(raw, live); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", r.Name, err)
	}
	return live, nil
}

// Put stores the fields, which is safe to repeat, and reads the object back.
func (r Ref) Put(ctx context.Context, client cluster.Client, fields json.RawMessage) (*Object, error) {
	body := map[string]json.RawMessage{}
	if r.Shared {
		live, err := r.Get(ctx, client)
		if err == nil && live != nil {
			err = json.Unmarshal(live.JSON, &body)
		}
		if err != nil {
			return nil, err
		}
	}
	var ours map[string]json.RawMessage
	if err := json.Unmarshal(fields, &ours); err != nil {
		return nil, fmt.Errorf("encoding %s: %w", r.Name, err)
	}
	maps.Copy(body, ours)
	request := cluster.Request{Method: http.MethodPut, Path: r.Path, Namespace: r.Namespace, Needs: r.WriteNeeds, Body: body, Repeat: cluster.Freely}
	if _, err := cluster.Call[cluster.Nothing](ctx, client, request); err != nil {
		return nil, fmt.Errorf("writing %s: %w", r.Name, err)
	}
	stored, err := r.Get(ctx, client)
	if err == nil && stored == nil {
		err = fmt.Errorf("%s was written, but is not there; apply again", r.Name)
	}
	return stored, err
}

// Delete waits, for at most timeout, while Nomad refuses because jobs in the object have yet to end.
func (r Ref) Delete(ctx context.Context, client cluster.Client, timeout time.Duration) error {
	if r.BuiltIn {
		return nil
	}
	request := cluster.Request{Method: http.MethodDelete, Path: r.Path, Namespace: r.Namespace, Needs: r.WriteNeeds, Repeat: cluster.Freely}
	for deadline, pace := time.Now().Add(timeout), cluster.NewBackOff(); ; {
		_, err := cluster.Call[cluster.Nothing](ctx, client, request)
		_, ok := errors.AsType[*cluster.RejectedError](err)
		switch {
		case errors.Is(err, cluster.ErrNotFound):
			return nil
		case !ok:
			return err
		case !errors.Is(err, cluster.ErrInUse):
			// Nomad answers 500 for an object that is gone already.
			if live, readErr := r.Get(ctx, client); readErr == nil && live == nil {
				return nil
			}
			return fmt.Errorf("deleting %s: %w", r.Name, err)
		case time.Now().After(deadline):
			return fmt.Errorf("%s is still in use after %s (%w). Stop the jobs in it, or raise timeouts.delete", r.Name, timeout, err)
		}
		if err := cluster.Pause(ctx, pace.NextBackOff()); err != nil {
			return err
		}
	}
}
