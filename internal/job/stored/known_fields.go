package stored

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"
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

// fieldGroups has a line for each set of fields that Nomad sends together, in one release or another. A fingerprint
// needs only a bit for each, so the lines are part of the state's format: add new ones at the end, and edit none.
//
//go:embed field_groups.txt
var fieldGroups string

var groupedFields = sync.OnceValue(func() (groups [][]fieldHash) {
	for line := range strings.Lines(fieldGroups) {
		block, names, _ := strings.Cut(line, ":")
		group := []fieldHash{hashField(block, "")}
		for name := range strings.FieldsSeq(names) {
			group = append(group, hashField(block, name))
		}
		groups = append(groups, group)
	}
	return groups
})

// encode gives the length of a bitmap, the bitmap of the groups that are whole, and the hash of each other field.
func (v knownFields) encode() []byte {
	var bitmap big.Int
	rest := maps.Clone(v)
	for i, group := range groupedFields() {
		if !slices.ContainsFunc(group, func(sum fieldHash) bool { return !v[sum] }) {
			bitmap.SetBit(&bitmap, i, 1)
			for _, sum := range group {
				delete(rest, sum)
			}
		}
	}
	encoded := append([]byte{byte(len(bitmap.Bytes()))}, bitmap.Bytes()...)
	for _, sum := range slices.SortedFunc(maps.Keys(rest), func(a, b fieldHash) int { return bytes.Compare(a[:], b[:]) }) {
		encoded = append(encoded, sum[:]...)
	}
	return encoded
}

func decodeKnownFields(encoded []byte) knownFields {
	if len(encoded) == 0 || len(encoded) <= int(encoded[0]) {
		return knownFields{}
	}
	end := 1 + int(encoded[0])
	v, bitmap := knownFieldsIn(encoded[end:]), new(big.Int).SetBytes(encoded[1:end])
	for i, group := range groupedFields() {
		if bitmap.Bit(i) == 1 {
			for _, sum := range group {
				v[sum] = true
			}
		}
	}
	return v
}

// knownFieldsIn takes one hash after another.
func knownFieldsIn(hashes []byte) knownFields {
	v := knownFields{}
	for chunk := range slices.Chunk(hashes, fieldHashBytes) {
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

// EncodeKnownFields takes the hash of one field after another, and gives them as a Fingerprint keeps them.
func EncodeKnownFields(hashes []byte) []byte { return knownFieldsIn(hashes).encode() }
