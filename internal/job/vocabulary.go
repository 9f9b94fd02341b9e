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

const wordBytes = 3

// A word is a short hash of a field's name within a block. With an empty name it stands for the block.
type word [wordBytes]byte

func wordFor(block, name string) word {
	sum := sha256.Sum256([]byte(block + "." + name))
	return word(sum[:wordBytes])
}

type vocabulary map[word]bool

func (v vocabulary) encode() (encoded []byte) {
	for _, w := range slices.SortedFunc(maps.Keys(v), func(a, b word) int { return bytes.Compare(a[:], b[:]) }) {
		encoded = append(encoded, w[:]...)
	}
	return encoded
}

func decodeVocabulary(encoded []byte) vocabulary {
	v := vocabulary{}
	for chunk := range slices.Chunk(encoded, wordBytes) {
		if len(chunk) == wordBytes {
			v[word(chunk)] = true
		}
	}
	return v
}

// apiVocabulary holds the fields that nomad/api knows, but not their blocks.
var apiVocabulary = sync.OnceValue(func() vocabulary {
	v := vocabulary{}
	visitFields("Job", reflect.TypeFor[api.Job](), func(block string, field reflect.StructField) { v[wordFor(block, field.Name)] = true })
	return v
})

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
