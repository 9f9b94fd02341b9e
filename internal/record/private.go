// Package record owns the private state of every resource: its keys, what each holds, and its form in the state file.
//
// It knows only today's format. Package migrate brings an older one up to date before any other code sees it.
package record

import (
	"encoding/json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

// The keys of private state. Their names and their JSON are part of the state's format: add fields, and never rename or reuse one.
const (
	// These three are for every type.
	sightKey     = "blind"
	holderKey    = "owner"
	successorKey = "successor"

	objectKey   = "object"
	outdatedKey = "outdated"

	nodeKey         = "node"
	nodeGroupKey    = "node_group"
	plannedDrainKey = "planned_drain"

	jobKey       = "job"
	memoKey      = "memo"
	refreshedKey = "holder"
	keptOnceKey  = "kept_once"
	markedKey    = "marked"

	// digestSuffix follows the name of a write-only argument, as in the official provider.
	digestSuffix = "_hash"
)

// Keys hold JSON, each under a name. An empty value is a missing key.
type Keys interface {
	Get(key string) []byte
	Set(key string, value []byte)
}

// Private is one resource's private state.
type Private struct{ keys Keys }

// In reads and writes these keys.
func In(keys Keys) Private { return Private{keys} }

// read gives the zero value for a missing key.
func read[T any](p Private, key string) (value T, err error) {
	if !p.has(key) {
		return value, nil
	}
	if err := json.Unmarshal(p.keys.Get(key), &value); err != nil {
		return value, unreadable(err)
	}
	return value, nil
}

func write[T any](p Private, key string, value T) {
	data, _ := json.Marshal(value) // No type of this package can fail to encode.
	p.keys.Set(key, data)
}

func (p Private) has(key string) bool { return len(p.keys.Get(key)) > 0 }

func (p Private) drop(key string) { p.keys.Set(key, nil) }

func (p Private) setFlag(key string, on bool) {
	if on {
		write(p, key, true)
	} else {
		p.drop(key)
	}
}

func unreadable(cause error) *notice.Notice {
	return notice.New("The private state cannot be read",
		"What the provider has stored with this resource is damaged: %v. "+
			"Remove the resource with \"terraform state rm\", and import it.", cause)
}

// Sight is that of the last refresh. Apply plans each change again, and drops an update that it finds empty.
// Only a mark that the refresh has left reaches both plans, and so makes sure that a blind resource is updated.
func (p Private) Sight() phase.Sight {
	sight, err := read[phase.Sight](p, sightKey)
	if err != nil {
		return phase.Unreachable
	}
	return sight
}

// SetSight is for a refresh, and for an apply that has seen Nomad.
func (p Private) SetSight(sight phase.Sight) {
	if sight.Blind() {
		write(p, sightKey, sight)
	} else {
		p.drop(sightKey)
	}
}

// Holder makes a new one for a state that has none: an older one, or one that Terraform withholds because it is tainted.
func (p Private) Holder() ledger.Holder {
	holder, _ := read[ledger.Holder](p, holderKey) // A new holder serves for one that cannot be read.
	if holder.ID == "" {
		return ledger.NewHolder()
	}
	return holder
}

// HasHolder tells, in the plan of a create, the second half of a replacement from a new or a tainted resource.
func (p Private) HasHolder() bool { return p.has(holderKey) }

// SetHolder keeps the holder for the calls that follow.
func (p Private) SetHolder(holder ledger.Holder) { write(p, holderKey, holder) }

// KeepHolder is Holder and SetHolder in one.
func (p Private) KeepHolder() ledger.Holder {
	holder := p.Holder()
	p.SetHolder(holder)
	return holder
}

// DropHolder is for a resource that a refresh takes out of the state.
func (p Private) DropHolder() { p.drop(holderKey) }
