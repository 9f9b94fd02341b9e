package phase

// Sight says whether a resource's refresh could see Nomad, and if not, why. Its values are part of the state's format.
type Sight string

const (
	// Sighted means that Nomad answered.
	Sighted Sight = ""
	// Unknown means that something upstream of the provider is changing, or that ACLs have yet to be set up.
	// The cluster may be a new one.
	Unknown Sight = "unknown"
	// Unreachable is an outage.
	Unreachable Sight = "unreachable"
)

// Blind reports whether the refresh could not see Nomad.
func (s Sight) Blind() bool { return s != Sighted }

// Reason is the entry in changes for a resource that plans an update only because its refresh was blind.
func (s Sight) Reason() string {
	if s == Unknown {
		return "no edit: checked at apply, because the cluster may be a new one"
	}
	return "no edit: checked at apply, because Nomad is not reachable"
}
