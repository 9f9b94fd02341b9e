// Package packing makes the JSON in a job's private state small, since Terraform copies the whole state at each step of an apply.
package packing

import (
	"bytes"
	"compress/flate"
	_ "embed"
	"io"
	"sync"
)

// format begins a packed value, and no JSON. DEFLATE follows it.
const format = 1

// dictionary has the names, and the hashes of Nomad's defaults, that most values repeat.
// It is part of the state's format: another one needs another format byte.
//
//go:embed dictionary.txt
var dictionary []byte

// A writer's tables take a megabyte, and a reader's window 32 kB.
var (
	writers = sync.Pool{New: func() any {
		writer, _ := flate.NewWriterDict(nil, flate.DefaultCompression, dictionary) // The level is valid.
		return writer
	}}
	readers = sync.Pool{New: func() any { return flate.NewReaderDict(nil, dictionary) }}
)

type reader interface {
	io.Reader
	flate.Resetter
}

// Is tells a packed value from plain JSON.
func Is(value []byte) bool { return len(value) > 0 && value[0] == format }

// Pack leaves alone a value that is empty, or packed already.
func Pack(value []byte) []byte {
	if len(value) == 0 || Is(value) {
		return value
	}
	result := bytes.NewBuffer([]byte{format})
	writer, _ := writers.Get().(*flate.Writer)
	defer writers.Put(writer)
	writer.Reset(result)
	// A buffer takes every write.
	_, _ = writer.Write(value)
	_ = writer.Close()
	return result.Bytes()
}

// Unpack leaves alone a value that is not packed.
func Unpack(value []byte) ([]byte, error) {
	if !Is(value) {
		return value, nil
	}
	source, _ := readers.Get().(reader)
	defer readers.Put(source)
	_ = source.Reset(bytes.NewReader(value[1:]), dictionary) // It reads nothing yet.
	return io.ReadAll(source)
}
