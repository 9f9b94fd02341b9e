package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// putByDetour is for an update that leaves Nomad's hash as it is. It writes a variant first, which every region has to have seen.
func (n Named[T]) putByDetour(ctx context.Context, client cluster.Client, live *Object[T], value T) (*Object[T], error) {
	between := value
	*n.Text(&between) = variant(*n.Text(&value))
	varied, err := n.put(ctx, client, live.Key, live, between)
	if err != nil {
		return nil, err
	}
	if err := n.awaitEverywhere(ctx, client, live.Key, between); err != nil {
		return varied, err
	}
	stored, err := n.put(ctx, client, live.Key, varied, value)
	if stored == nil {
		return varied, err
	}
	return stored, err
}

func (n Named[T]) awaitEverywhere(ctx context.Context, client cluster.Client, key ObjectKey, value T) error {
	regions, err := client.Regions(ctx)
	if len(regions) < 2 {
		return err
	}
	for _, region := range regions {
		// A local token is in one region alone.
		settled := func(live *Object[T]) bool { return live == nil || live.holds(value) }
		_, err := n.await(ctx, client.In(region), key, replicationLimit, settled)
		if cluster.IsDenied(err) {
			err = cluster.Pause(ctx, replicationLag)
		}
		if err != nil {
			return fmt.Errorf("this edit reaches other regions only in two steps, and region %q has not shown the first. "+
				"Apply again once it has, and no sooner: %w", region, err)
		}
	}
	return nil
}

// onlyMovesTexts is true of each edit that the hash can miss: one whose texts have the same letters, in other places.
func onlyMovesTexts[T any](before, after T) bool {
	old, now := textsOf("", reflect.ValueOf(before)), textsOf("", reflect.ValueOf(after))
	return !slices.Equal(old, now) && slices.Equal(sortedLetters(old), sortedLetters(now))
}

func sortedLetters(texts []placedText) (letters []byte) {
	for _, text := range texts {
		letters = append(letters, text.value...)
	}
	slices.Sort(letters)
	return letters
}

type placedText struct{ place, value string }

// textsOf gives the texts in a value that are not empty, the keys of maps among them.
func textsOf(place string, value reflect.Value) (texts []placedText) {
	switch value.Kind() {
	case reflect.String:
		if value.Len() > 0 {
			texts = []placedText{{place, value.String()}}
		}
	case reflect.Pointer:
		texts = textsOf(place, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			texts = append(texts, textsOf(fmt.Sprint(place, "/", i), value.Index(i))...)
		}
	case reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			texts = slices.Concat(texts, textsOf(place, key), textsOf(place+"/"+key.String(), value.MapIndex(key)))
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			if field.IsExported() {
				texts = append(texts, textsOf(place+"/"+field.Name, member)...)
			}
		}
	default:
	}
	return texts
}

// variant is another text for a description, within its limit.
func variant(description string) string {
	if CheckDescription(description+" ") != nil {
		return strings.ToValidUTF8(description[:len(description)-1], "")
	}
	return description + " "
}
