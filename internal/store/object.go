package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"strconv"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// Read is a store's Get for a route that answers with the object.
func Read[T any](ctx context.Context, client cluster.Client, key ObjectKey, request cluster.Request) (*Object[T], error) {
	raw, err := cluster.Call[json.RawMessage](ctx, client, request)
	if errors.Is(err, cluster.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decode[T](key, raw)
}

func decode[T any](key ObjectKey, raw json.RawMessage) (*Object[T], error) {
	object := &Object[T]{Key: key, raw: raw}
	var meta struct {
		CreateIndex, ModifyIndex uint64
		CreateTime, ModifyTime   moment
		Hash                     json.RawMessage
	}
	if err := cmp.Or(json.Unmarshal(raw, &object.Value), json.Unmarshal(raw, &meta)); err != nil {
		return nil, fmt.Errorf("decoding Nomad's answer: %w", err)
	}
	if meta.CreateIndex == 0 {
		return nil, errors.New("the answer is not what Nomad sends; check that a proxy passes paths and queries on unchanged")
	}
	object.Stamp, object.hash = ObjectStamp{
		meta.CreateIndex, meta.ModifyIndex, int64(meta.CreateTime), int64(meta.ModifyTime),
	}, string(meta.Hash)
	return object, nil
}

// A moment is in Unix nanoseconds. Nomad gives it so for some types, and as a text for others.
type moment int64

func (m *moment) UnmarshalJSON(data []byte) error {
	var at time.Time
	if json.Unmarshal(data, &at) != nil {
		return json.Unmarshal(data, (*int64)(m))
	}
	if !at.IsZero() {
		*m = moment(at.UnixNano())
	}
	return nil
}

// stamp is zero for an object that does not exist.
func (o *Object[T]) stamp() ObjectStamp {
	if o == nil {
		return ObjectStamp{}
	}
	return o.Stamp
}

// checkAndSet makes a write hold only while the object is still this one, or still missing.
func (o *Object[T]) checkAndSet() url.Values {
	return url.Values{"cas": {strconv.FormatUint(o.stamp().ModifyIndex, 10)}}
}

// mergeOnWrite keeps the live object's fields that the value does not send, such as those of a newer Nomad.
func (o *Object[T]) mergeOnWrite(value T) (map[string]json.RawMessage, error) {
	body := map[string]json.RawMessage{}
	if o != nil && o.raw != nil {
		if err := json.Unmarshal(o.raw, &body); err != nil {
			return nil, err
		}
	}
	ours, err := fieldsOf[json.RawMessage](value)
	maps.Copy(body, ours)
	return body, err
}

// holds reports whether the object has each field that the value sends.
func (o *Object[T]) holds(value T) bool {
	if o == nil {
		return false
	}
	sent, sentErr := fieldsOf[any](asShown(value))
	live, liveErr := fieldsOf[any](asShown(o.Value))
	for name, field := range sent {
		if !reflect.DeepEqual(withoutEmpty(field), withoutEmpty(live[name])) {
			return false
		}
	}
	return sentErr == nil && liveErr == nil
}

// asShown is for a type that Nomad does not show as it was sent.
func asShown[T any](value T) T {
	if differs, ok := any(value).(interface{ shown() T }); ok {
		return differs.shown()
	}
	return value
}

func fieldsOf[F, T any](value T) (fields map[string]F, err error) {
	encoded, err := json.Marshal(&value) // Some types of nomad/api encode themselves only through a pointer.
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	return fields, err
}

// withoutEmpty takes an empty list or object for null, as Nomad's storage does.
func withoutEmpty(decoded any) any {
	switch value := decoded.(type) {
	case []any:
		if len(value) == 0 {
			return nil
		}
	case map[string]any:
		for name, member := range value {
			value[name] = withoutEmpty(member)
			if value[name] == nil {
				delete(value, name)
			}
		}
		if len(value) == 0 {
			return nil
		}
	}
	return decoded
}
