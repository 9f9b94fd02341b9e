// Package store reads and writes Nomad's objects, which is everything but jobs. It knows no Terraform.
package store

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// ErrChanged means that someone else wrote the object between the read and the write. Nothing of ours is stored.
var ErrChanged = errors.New("someone else has just changed it")

// An ObjectKey names an object within its type. Name is the ID where Nomad assigns one.
type ObjectKey struct{ Name, Namespace string }

// An ObjectStamp says which object this is, and which version of it. Its JSON is part of the state's format.
type ObjectStamp struct {
	CreateIndex uint64 `json:"create_index,omitempty"`
	ModifyIndex uint64 `json:"modify_index,omitempty"`
	// The times tell clusters apart whose indexes happen to agree. Not every type has them.
	CreateTime int64 `json:"create_time,omitempty"`
	ModifyTime int64 `json:"modify_time,omitempty"`
}

// Pristine reports whether nobody has written the object since it came to be.
func (s ObjectStamp) Pristine() bool { return s.CreateIndex == s.ModifyIndex }

// An Object is a value as Nomad holds it.
type Object[T any] struct {
	Key   ObjectKey
	Value T
	Stamp ObjectStamp
	// Unconfirmed says why a write could not be read back. Value is then what Nomad answered or what was sent, and there is no stamp.
	// It is a Caveat for a write that the same apply completes later.
	Unconfirmed error

	// region is set for an object that only another region shows.
	region string
	raw    json.RawMessage
	// hash is Nomad's own, which is the same in every region and covers hidden values too.
	hash string
}

// A Provenance says who brings an object about.
type Provenance int

const (
	// Created objects are made and deleted by users.
	Created Provenance = iota
	// BuiltIn objects exist in every cluster, and cannot be deleted.
	BuiltIn
	// ReadOnly objects are built in, and cannot be changed either.
	ReadOnly
)

// A Store holds the objects of one type.
//
// Create and Update give an object whenever the write has landed, also beside an error. So does a create
// that may have, if the next one would make a second object.
// They give cluster.ErrNotReady where it is worth trying again.
// Update and Delete take the object as it was just read, and use check-and-set where Nomad has it.
type Store[T any] interface {
	// Describe is how messages speak of the object. It tells it from any other, of any type.
	Describe(ObjectKey) string
	Origin(ObjectKey) Provenance

	// Get is nil only if Nomad itself says that there is no such object.
	Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[T], error)
	Create(ctx context.Context, client cluster.Client, key ObjectKey, value T) (*Object[T], error)
	Update(ctx context.Context, client cluster.Client, live *Object[T], value T) (*Object[T], error)
	// Delete gives cluster.ErrInUse where it is worth trying again. It may give a Caveat.
	Delete(ctx context.Context, client cluster.Client, live *Object[T]) error
}

// A NameIndex is the store of a type whose ID Nomad assigns, but whose name is unique too.
type NameIndex[T any] interface {
	// UniqueName is what no two objects share. It has no name if the value leaves that open.
	UniqueName(T) ledger.Thing
	// Namesake is nil only if Nomad itself says that no object has the value's unique name.
	Namesake(ctx context.Context, client cluster.Client, value T) (*Object[T], error)
}

// SelfMade is the store of a type of which Nomad makes objects by itself, as it needs them.
type SelfMade[T any] interface {
	// IsUnset reports whether the object has nothing but what Nomad gives it.
	IsUnset(T) bool
}

// A StrayFinder is the store of a type whose create takes two writes. A Terraform that is killed between them leaves an object behind.
type StrayFinder interface {
	// Strays names those objects. It is nil if there are none, or if Nomad does not say.
	Strays(ctx context.Context, client cluster.Client) *notice.Notice
}

// An ExistsError ends a create that only then found an object in its way, which the resource may mean.
type ExistsError struct {
	Key ObjectKey
	*notice.Notice
}

func (e *ExistsError) Unwrap() error { return e.Notice }

// A Caveat is an outcome that deserves a warning, but is no failure.
type Caveat struct{ *notice.Notice }
