package cluster

import (
	"errors"
	"fmt"
	"time"
)

var (
	// ErrUnknown means that no request was made, because the configuration is not known yet.
	ErrUnknown = errors.New("the provider's configuration depends on values that are not known yet")
	// ErrNoAddress means that neither the configuration nor the environment names a cluster.
	ErrNoAddress = errors.New("no address is set: set address in the provider block, or NOMAD_ADDR")
	// ErrNotFound is Nomad's own word, with a leader behind it, that a thing does not exist.
	ErrNotFound = errors.New("not found in Nomad")
	// ErrBareNotFound may be Nomad's word or a proxy's. The caller has to find out.
	ErrBareNotFound = errors.New("something answered 404")
	// ErrOutcomeUnknown means that the answer to a write was lost, and that it may not be sent again.
	ErrOutcomeUnknown = errors.New("Nomad may have carried out the request, so it was not sent again")

	// ErrConflict means that a check-and-set failed, or that a variable is locked.
	ErrConflict = errors.New("Nomad refused the write, because of another")
	// ErrInUse means that an object is still used by something that may be on its way out.
	ErrInUse = errors.New("still in use")
	// ErrHasNodes means that a node pool cannot be deleted, because Nomad still lists nodes in it.
	ErrHasNodes = errors.New("the pool has nodes")
	// ErrNotReady means that a volume's plugin or node is not there, or is busy with it. That may pass.
	ErrNotReady = errors.New("not ready")
	// ErrNodeLost means that a host volume's node cannot be asked to delete it.
	ErrNodeLost = errors.New("the node is lost")
	// ErrFrozen means that the cluster takes a register, a dispatch or a scale only from a management token.
	ErrFrozen = errors.New("job registration is disabled")
	// ErrEnterpriseOnly means that the cluster runs the community edition.
	ErrEnterpriseOnly = errors.New("only Nomad Enterprise has this")
	// ErrUnknownRegion means that the servers know no such region.
	ErrUnknownRegion = errors.New("unknown region")
	// ErrACLsDisabled means that the cluster has no ACLs.
	ErrACLsDisabled = errors.New("ACLs are disabled")
	// ErrBootstrapped means that ACLs have been bootstrapped before.
	ErrBootstrapped = errors.New("already bootstrapped")
	// ErrNoSuchToken means that a write names a token that Nomad neither has nor will create under that ID.
	ErrNoSuchToken = errors.New("no such token")
	// ErrNameTaken means that another ACL role has the name, or another host volume of the node.
	ErrNameTaken = errors.New("the name is taken")
	// ErrDefaultTaken means that another auth method is the default one.
	ErrDefaultTaken = errors.New("there is a default already")
)

// UnreachableError means that Nomad gave no answer of its own.
type UnreachableError struct {
	// Cause describes the last failure.
	Cause  string
	Waited time.Duration
	// Unresolved is set when the host has no DNS record.
	Unresolved bool
	// Part names the region or the route, if nothing else is known to fail.
	Part string
	// OnlyThisRequest is set when Nomad seems to lack the route, or to choke on the body.
	OnlyThisRequest bool
	// maybeDelivered is set when Nomad may have acted on the request.
	maybeDelivered bool
	// answered is set when something other than Nomad replied or hung up.
	answered bool
}

func (e *UnreachableError) Error() string { return e.Cause }

// IsSilence reports whether nothing at all came back, as after a time-out.
func (e *UnreachableError) IsSilence() bool { return !e.answered }

// DeniedError is Nomad's 403.
type DeniedError struct {
	Message    string
	Capability string
	Namespace  string
	// MethodIsMissing means that the login names an auth method that Nomad does not have.
	MethodIsMissing bool
	// Anonymous means that no token was sent, and TokenIsRefused that Nomad does not know it or that it has expired.
	Anonymous, TokenIsRefused bool
}

func (e *DeniedError) Error() string {
	text := fmt.Sprintf("Nomad answered 403 (%s)", e.Message)
	if e.Capability != "" {
		text += ": this needs a valid token with " + e.Capability
	}
	if e.Namespace != "" {
		text += fmt.Sprintf(" in namespace %q", e.Namespace)
	}
	return text
}

// HasExpired reports whether Nomad still has the token that it has refused.
func (e *DeniedError) HasExpired() bool { return expiredText().MatchString(e.Message) }

// RejectedError is any other error that Nomad answered. Tell its kinds apart with errors.Is.
type RejectedError struct {
	Status  int
	Message string
}

func (e *RejectedError) Error() string {
	return fmt.Sprintf("Nomad answered %d: %s", e.Status, e.Message)
}

// An unsettledError ended a write of which some attempt may have reached Nomad without an answer.
type unsettledError struct{ error }

func (e unsettledError) Unwrap() error { return e.error }

// Unsettled marks an error that came after a write. It passes nil on.
func Unsettled(err error) error {
	if err == nil {
		return nil
	}
	return unsettledError{err}
}

// MayHaveLanded reports whether Nomad may have carried out the write that ended in err.
func MayHaveLanded(err error) bool {
	_, unsettled := errors.AsType[unsettledError](err)
	return unsettled
}

// IsUnavailable reports whether err means that the endpoint is unknown or unreachable.
func IsUnavailable(err error) bool {
	_, unreachable := errors.AsType[*UnreachableError](err)
	return unreachable || errors.Is(err, ErrUnknown)
}

// IsDenied reports whether err is Nomad's 403.
func IsDenied(err error) bool {
	_, denied := errors.AsType[*DeniedError](err)
	return denied
}
