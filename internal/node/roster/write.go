package roster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// A MetaEdit touches no key but those that it names.
type MetaEdit struct {
	Set map[string]string
	// Drop are keys that get their static value back, if they have one.
	Drop []string
	// Accepts is asked of the node's mark before anything is written.
	Accepts func(mark string) bool
}

// The ends of EditMeta that are no error for a destroy.
var (
	ErrAway    = errors.New("the node is down or gone")
	ErrNotOurs = errors.New("another resource manages the node")
)

// EditMeta returns once the servers, and so the scheduler, show the edit.
func (w *Watch) EditMeta(ctx context.Context, id string, edit MetaEdit, deadline time.Time) error {
	var target patch
	var checkedAt uint64
	var obstacle error
	err := cluster.Poll(ctx, time.Until(deadline), func() (bool, error) {
		all, err := w.Look(ctx)
		if err != nil {
			return false, err
		}
		n := all.ByID(id)
		if n == nil || n.IsAway() {
			return false, ErrAway
		}
		if target == nil {
			target, err = w.write(ctx, id, edit)
		}
		switch {
		case errors.Is(err, errSilent):
			obstacle = err
			return false, nil
		case err != nil, n.ModifyIndex == checkedAt:
			return false, err
		}
		whole, err := store.FindNode(ctx, w.client, id)
		if whole == nil {
			return false, err
		}
		missing := target.missingFrom(whole.Meta)
		checkedAt, obstacle = whole.ModifyIndex, fmt.Errorf("the servers do not show the keys %s yet", missing.keys())
		return len(missing) == 0, nil
	})
	if errors.Is(err, cluster.ErrTimedOut) {
		return notice.New("The node's meta is not as configured", "The time ran out for node %s: %v. Check its Nomad agent.", id, obstacle)
	}
	return err
}

// write gives what the node has afterwards. That is nil after an error.
func (w *Watch) write(ctx context.Context, id string, edit MetaEdit) (patch, error) {
	meta, err := askClient(ctx, w.client, id, nil)
	if err != nil {
		return nil, err
	}
	if !edit.Accepts(meta.Meta[MarkKey]) {
		return nil, ErrNotOurs
	}
	target := meta.target(edit.Set, edit.Drop)
	if missing := target.missingFrom(meta.Meta); len(missing) > 0 {
		if _, err := askClient(ctx, w.client, id, missing); err != nil {
			return nil, err
		}
	}
	return target, nil
}

// Unmark tries once to take this mark off the node.
func (w *Watch) Unmark(ctx context.Context, id, mark string) error {
	_, err := w.write(ctx, id, MetaEdit{Drop: []string{MarkKey}, Accepts: func(found string) bool { return found == mark }})
	return err
}
