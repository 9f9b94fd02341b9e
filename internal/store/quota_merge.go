package store

import (
	"encoding/json"
	"slices"
)

type rawObject = map[string]json.RawMessage

var (
	// A write omits an empty Storage, and Nomad computes the Hash.
	neverKept = []string{"Storage", "Hash"}
	// An element of a list has one of these, which says what it limits.
	limitNames = []string{"Region", "NodePool", "Name"}
)

// withUnmodelled adds to our limits the fields that only the live ones have, such as SecretsMB. Nomad replaces the limits whole.
func withUnmodelled(live, ours json.RawMessage) json.RawMessage {
	var liveFields, ourFields rawObject
	var liveList, ourList []rawObject
	switch {
	case json.Unmarshal(live, &liveFields) == nil && json.Unmarshal(ours, &ourFields) == nil && ourFields != nil:
		mergeFields(liveFields, ourFields)
		ours, _ = json.Marshal(ourFields) // It came from JSON.
	case json.Unmarshal(live, &liveList) == nil && json.Unmarshal(ours, &ourList) == nil:
		for _, element := range ourList {
			if at := slices.IndexFunc(liveList, func(other rawObject) bool { return limitOfTheSame(element, other) }); at >= 0 {
				mergeFields(liveList[at], element)
			}
		}
		ours, _ = json.Marshal(ourList) // It came from JSON.
	}
	return ours
}

func mergeFields(live, ours rawObject) {
	for name, field := range live {
		if own, modelled := ours[name]; modelled {
			ours[name] = withUnmodelled(field, own)
		} else if !slices.Contains(neverKept, name) {
			ours[name] = field
		}
	}
}

func limitOfTheSame(a, b rawObject) bool {
	return slices.ContainsFunc(limitNames, func(name string) bool { return a[name] != nil && string(a[name]) == string(b[name]) })
}
