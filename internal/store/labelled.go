package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const labelPrefix = "terraform-creating-"

// ownLabels are those of this process, whose creates are under way or in the state.
var ownLabels sync.Map

// labelled is the store of a type whose ID Nomad assigns, and of which it makes another at each create.
//
// A create first stores a unique label in a field of free text, by which it finds the object after a lost answer,
// and then writes the real text. If it cannot look, the label stands in for the ID until a refresh can.
type labelled[T any] struct {
	Named[T]
	id func(T) string
	// list gives at least those whose text begins with the label, in whatever part Nomad lists of them.
	list func(ctx context.Context, client cluster.Client, label string) ([]T, error)
}

func (l labelled[T]) Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[T], error) {
	if strings.HasPrefix(key.Name, labelPrefix) {
		found, err := l.search(ctx, client, key.Name)
		if len(found) == 0 {
			return nil, err
		}
		key = found[0]
	}
	if !cluster.IsUUID(key.Name) {
		// Nomad would answer with an error, or take it for another route.
		return nil, nil
	}
	return l.Named.Get(ctx, client, ObjectKey{Name: strings.ToLower(key.Name)})
}

func (l labelled[T]) search(ctx context.Context, client cluster.Client, label string) (found []ObjectKey, err error) {
	listed, err := l.list(ctx, client, label)
	for _, value := range listed {
		if *l.Text(&value) == label {
			found = append(found, ObjectKey{Name: l.id(value)})
		}
	}
	return found, err
}

func (l labelled[T]) Create(ctx context.Context, client cluster.Client, _ ObjectKey, value T) (*Object[T], error) {
	label, draft := labelPrefix+strings.ToLower(rand.Text()), value
	*l.Text(&draft) = label
	ownLabels.Store(label, true)

	var found *Object[T]
	lost := false
	created, err := l.write(ctx, client, ObjectKey{}, nil, draft, cluster.AfterLooking(func(ctx context.Context) (landed bool, err error) {
		lost = true
		found, err = l.Get(ctx, client, ObjectKey{Name: label})
		if found == nil && err == nil {
			found, err = GetElsewhere[T](ctx, client, l, ObjectKey{Name: label})
		}
		return found != nil, err
	}))
	switch {
	case found != nil:
		created = found
	case err != nil && !cluster.MayHaveLanded(err):
		return nil, err
	case created == nil:
		err = fmt.Errorf("Nomad may have stored it, as %q, so the state keeps track of that: %w",
			label, cmp.Or(err, cluster.ErrOutcomeUnknown))
		return &Object[T]{Key: ObjectKey{Name: label}, Value: draft, Unconfirmed: err}, err
	}
	created.Key = ObjectKey{Name: l.id(created.Value)}

	// Nobody else knows of the object yet, so there is nothing to overwrite.
	renamed, err := l.write(ctx, client, created.Key, created, value, cluster.Freely)
	if err != nil {
		return &Object[T]{Key: created.Key, Value: created.Value, Unconfirmed: err}, fmt.Errorf("Nomad has stored it, but still as %q: %w",
			label, err)
	}
	stored := l.readBack(ctx, client, cmp.Or(renamed, created), func(live *Object[T]) bool { return *l.Text(&live.Value) != label })
	if lost {
		err = l.deleteCopies(ctx, client, label, stored.Key)
	}
	return stored, err
}

// deleteCopies removes what an earlier attempt made after the look for it, or before this region showed it.
func (l labelled[T]) deleteCopies(ctx context.Context, client cluster.Client, label string, kept ObjectKey) error {
	copies, err := l.search(ctx, client, label)
	for _, key := range copies {
		if key == kept {
			continue
		}
		live, failure := l.Named.Get(ctx, client, key)
		if live != nil {
			failure = l.Delete(ctx, client, live)
		}
		err = cmp.Or(err, failure)
	}
	if err != nil {
		return fmt.Errorf("an answer was lost, and Nomad may have a second one, as %q, which you have to delete: %w", label, err)
	}
	return nil
}

// Strays implements StrayFinder.
func (l labelled[T]) Strays(ctx context.Context, client cluster.Client) *notice.Notice {
	listed, _ := l.list(ctx, client, labelPrefix)
	var strays []string
	for _, value := range listed {
		label := *l.Text(&value)
		if _, own := ownLabels.Load(label); !own && strings.HasPrefix(label, labelPrefix) {
			strays = append(strays, fmt.Sprintf("  - %s, as %q", l.Describe(ObjectKey{Name: l.id(value)}), label))
		}
	}
	if len(strays) == 0 {
		return nil
	}
	return notice.New("An interrupted create has left something behind",
		"An apply ended while it was creating the following, so no resource has it:\n\n%s\n\n"+
			"It is valid, and grants access. Unless another apply is running now, or this plan replaces it, "+
			"delete it in Nomad, or import it by that ID.", strings.Join(strays, "\n"))
}
