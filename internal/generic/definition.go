// Package generic is the resource, data source, list, ephemeral resource and action that a type fills in. It knows nothing of jobs.
package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const typePrefix = "nomad_"

// The attributes that the generic resource sets or reads itself. A model may leave them out.
const (
	idAttribute          = "id"
	modifyIndexAttribute = "modify_index"
	timeoutsBlock        = "timeouts"
)

// A Model is a struct with a field for each attribute of the schema. T is the object as Nomad's API has it.
//
// Two values of an argument mean the same if they are equal after ToAPI and FromAPI. So there is no
// other code for "60m" and "1h", or for null and empty, and neither shows as a change or as drift.
type Model[M, T any] interface {
	*M
	// ToAPI takes null for anything that Nomad is to choose. It must not drop one argument because of another.
	ToAPI() (T, error)
	// FromAPI sets all that Nomad shows, in one spelling, and leaves alone what Nomad hides.
	// In an import, each argument that is not a block comes unknown.
	FromAPI(T)
}

// A Definition states what is a resource type's own.
type Definition[M, T any] struct {
	// Name lacks the prefix "nomad_".
	Name string
	// Schema leaves out id and modify_index. An argument that is Optional and Computed takes its Default when it is
	// omitted. Without a Default, it is Nomad's to choose at first and stays as it is from then on.
	Schema   func(context.Context) schema.Schema
	Store    store.Store[T]
	Identity Identity

	// Key says where the object is, if that is not just what the identity's attributes hold.
	Key func(M) store.ObjectKey
	// DestroySwitch is the argument, if there is one, whose false makes a destroy leave the object in Nomad. It is never sent.
	DestroySwitch string
	// Local are further arguments that are never sent, so that their change needs no write.
	Local []string
	// Formerly is the deprecated type from which a moved block may come, without the prefix.
	Formerly string

	Rules   Rules[M, T]
	Reports Reports[M, T]
	Hidden  Hidden[M, T]
	// Storage is set for a volume.
	Storage *Storage[T]
	// Listing lets terraform query find the type's objects.
	Listing *Listing
	// Catalog lets a large plan find unchanged objects in one list, and answers for them without the framework.
	Catalog *store.Catalog
}

// Rules refuse a change, or make it a replacement. Each may be left out.
type Rules[M, T any] struct {
	// Check refuses what Nomad is sure to, where that takes several arguments. It runs at plan if they are known, and before each write.
	Check func(T) error
	// Vet has Nomad judge the new object of a replacement, before the old one is deleted.
	Vet func(ctx context.Context, client cluster.Client, planned T) error
	// Novelties are the arguments that need a recent Nomad. One that is write-only needs it only in a create.
	Novelties []store.Novelty
	// Derive gives the planned values that follow from others. In a create, the state has no members.
	Derive func(config, state, plan tfvalue.Members) tfvalue.Members
	// Replaces names the arguments whose change Nomad cannot make. It has to take an unknown value to stay as it is.
	// It gets the write-only arguments, and no blocks.
	Replaces func(before, after M) []string
	// ExpiresAt is the attribute with the time, in RFC 3339, after which a plan replaces the object.
	ExpiresAt string
	// Default is set for a type of which only one object can be the default.
	Default *Default[T]
}

// Reports tell the user more, and change no plan. Each may be left out.
type Reports[M, T any] struct {
	// Warn says at each refresh what is amiss with the live object.
	Warn func(T) *notice.Notice
	// Forecast may look at Nomad, and warn of what a planned change will meet there. Before is nil for a create, and after for a delete.
	Forecast func(ctx context.Context, s *session.Session, before, after *T) *notice.Notice
	// Changes names what an update alters, without secrets. With it, the type has the attribute of that name.
	Changes func(before, after M) []string
}

// Asking makes a Forecast of a function that needs only a client.
func Asking[T any](
	forecast func(ctx context.Context, client cluster.Client, before, after *T) *notice.Notice,
) func(context.Context, *session.Session, *T, *T) *notice.Notice {
	return func(ctx context.Context, s *session.Session, before, after *T) *notice.Notice {
		return forecast(ctx, s.Cluster.ForPlan(), before, after)
	}
}

// Hidden is for a type with values that the state does not hold, or that Nomad does not show. Each part may be left out.
type Hidden[M, T any] struct {
	// NotInState reports whether the state lacks the object's contents, so that any outside write is drift.
	NotInState func(M) bool
	// Contents gives those contents in one spelling, for a type of which Nomad shows them. Only a write that changes them is drift then.
	Contents func(T) string
	// Differences names the hidden values that differ, or may. That refuses a create.
	Differences func(live, planned T) []string
	// Loses names the secrets of live that a write of planned would erase.
	Loses func(live, planned T) []string
	// Secrets names, in the words of Loses, what the resource writes and Nomad hides. An update may lose only those that its plan drops.
	Secrets func(M) []string
	// Unstated names the secrets that an adopted object may have unseen, and of which the configuration says nothing.
	Unstated func(config M) []string
}

// NewResource gives the type plans without a cluster, drift, import, an identity, the upgrade of older
// states, and the refusals that keep an apply within what its plan could have shown.
func NewResource[M, T any, P Model[M, T]](definition Definition[M, T]) func() resource.Resource {
	// The framework makes a resource for each request.
	shared := newObjectType[M, T, P](definition)
	return func() resource.Resource { return &objectResource[M, T]{objectType: shared} }
}
