package stored

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// A jsonObject is JSON of a shape that only the cluster knows in full.
type jsonObject = map[string]any

// document gives a copy of the job's JSON to edit. Numbers stay text, since durations can pass 2^53.
func (j *Job) document() jsonObject {
	var document jsonObject
	decoder := json.NewDecoder(bytes.NewReader(j.raw))
	decoder.UseNumber()
	_ = decoder.Decode(&document) // It decoded before.
	return document
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // It came from JSON.
	return data
}

// field ignores case in the name, as Nomad does in a job that a user wrote.
func field[T any](parent jsonObject, name string) T {
	value, exact := parent[name]
	if !exact {
		for key := range parent {
			if strings.EqualFold(key, name) {
				value = parent[key]
			}
		}
	}
	typed, _ := value.(T)
	return typed
}

func isFreeMap(name string) bool {
	return slices.ContainsFunc(freeMaps, func(free string) bool { return strings.EqualFold(free, name) })
}

func setField(parent jsonObject, name string, value any) {
	for key := range parent {
		if strings.EqualFold(key, name) {
			delete(parent, key)
		}
	}
	parent[name] = value
}

func children(parent jsonObject, name string) []jsonObject {
	var found []jsonObject
	for _, element := range field[[]any](parent, name) {
		if child, ok := element.(jsonObject); ok {
			found = append(found, child)
		}
	}
	return found
}

func childNamed(parent jsonObject, list, name string) jsonObject {
	for _, child := range children(parent, list) {
		if field[string](child, "Name") == name {
			return child
		}
	}
	return nil
}

// eachBlock visits the value's blocks, the outer ones first, with the names of their fields. It stays out of the user's own maps.
func eachBlock(name string, value any, visit func(name string, block jsonObject)) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			eachBlock(name, element, visit)
		}
	case jsonObject:
		if !isFreeMap(name) {
			visit(name, value)
			for key, child := range value {
				eachBlock(key, child, visit)
			}
		}
	}
}
