package record

import "github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"

// OfObject is what is remembered of an object between runs. It holds no values.
type OfObject struct {
	Expired  bool              `json:"expired,omitempty"`
	LastSeen store.ObjectStamp `json:"seen,omitzero"`
	// ListVersion is set while the state is just what a read of that version of the object would give.
	ListVersion string `json:"edition,omitempty"`
	// Contents is a digest of write-only contents, as they were last written or first seen.
	Contents Digest `json:"contents,omitzero"`
	// Adopted means that the resource has never written the object, so it may have secrets that the configuration lacks.
	Adopted bool `json:"adopted,omitempty"`
	// Stranded means that Nomad no longer has the object's node.
	Stranded bool `json:"stranded,omitempty"`
	// Leftovers are objects that this one has replaced under another name, and that were still in use then.
	Leftovers []LeftObject `json:"leftovers,omitempty"`
	// LetStand goes from a plan to its apply. It means that the configuration has nothing to put an outdated object right with.
	LetStand bool `json:"let_stand,omitempty"`
	// Outdated means that the object has changed in a way that the state cannot show. It has a key of its own.
	Outdated bool `json:"-"`
}

// A LeftObject is one that the delete of a replacement has left in Nomad.
type LeftObject struct {
	Key  store.ObjectKey   `json:"key"`
	Seen store.ObjectStamp `json:"seen"`
}

// HasObject is false of another provider's state, and of a tainted resource's.
func (p Private) HasObject() bool { return p.has(objectKey) }

// Object is the zero value if there is no record.
func (p Private) Object() (OfObject, error) {
	object, err := read[OfObject](p, objectKey)
	object.Outdated = p.has(outdatedKey)
	return object, err
}

// SetObject replaces the record.
func (p Private) SetObject(object OfObject) {
	write(p, objectKey, object)
	p.setFlag(outdatedKey, object.Outdated)
}
