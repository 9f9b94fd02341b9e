package job

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/hashicorp/nomad/api"
)

const fieldHashBytes = 3

// A fieldHash is a short hash of a field's name within a block. With an empty name it stands for the block.
type fieldHash [fieldHashBytes]byte

func hashField(block, name string) fieldHash {
	sum := sha256.Sum256([]byte(block + "." + name))
	return fieldHash(sum[:fieldHashBytes])
}

type knownFields map[fieldHash]bool

func (v knownFields) encode() (encoded []byte) {
	for _, sum := range slices.SortedFunc(maps.Keys(v), func(a, b fieldHash) int { return bytes.Compare(a[:], b[:]) }) {
		encoded = append(encoded, sum[:]...)
	}
	return encoded
}

func decodeKnownFields(encoded []byte) knownFields {
	v := knownFields{}
	for chunk := range slices.Chunk(encoded, fieldHashBytes) {
		if len(chunk) == fieldHashBytes {
			v[fieldHash(chunk)] = true
		}
	}
	return v
}

// apiFields holds the fields that nomad/api knows, but not their blocks.
var apiFields = sync.OnceValue(func() knownFields { return fieldsOf[api.Job]("Job") })

// sparseFields are those that Nomad omits while they are empty. That a job lacked one says nothing about the release.
var sparseFields = sync.OnceValue(func() knownFields { return fieldsOf[api.NetworkResource]("Networks") })

func fieldsOf[T any](root string) knownFields {
	v := knownFields{}
	visitFields(root, reflect.TypeFor[T](), func(block string, field reflect.StructField) { v[hashField(block, field.Name)] = true })
	return v
}

func visitFields(block string, typ reflect.Type, visit func(block string, field reflect.StructField)) {
	switch typ.Kind() {
	case reflect.Pointer, reflect.Slice:
		visitFields(block, typ.Elem(), visit)
	case reflect.Map:
		visitFields(block+"[]", typ.Elem(), visit)
	case reflect.Struct:
		for field := range typ.Fields() {
			if field.IsExported() {
				visit(block, field)
				visitFields(field.Name, field.Type, visit)
			}
		}
	}
}
