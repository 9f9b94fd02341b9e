package cluster

import "context"

// Repeat says whether a write may be sent again once Nomad may have acted on it.
// There is no default: a write that leaves it out is not sent at all.
type Repeat struct {
	rule   repeatRule
	landed func(context.Context) (bool, error)
}

type repeatRule int

const (
	undeclared repeatRule = iota
	freely
	afterLooking
	never
)

var (
	// Freely is for a write that does no harm the second time, such as one under check-and-set.
	Freely = Repeat{rule: freely}
	// Never is for a write that would act twice, and cannot be looked for. A lost answer gives ErrOutcomeUnknown.
	Never = Repeat{rule: never}
)

// AfterLooking asks landed before each repetition. True ends the call without an answer, and an error ends it with that.
func AfterLooking(landed func(context.Context) (bool, error)) Repeat {
	return Repeat{afterLooking, landed}
}

// A nextStep is what follows an attempt to which Nomad gave no answer.
type nextStep int

const (
	resend nextStep = iota
	lookFirst
	stop
)

// next takes whether any attempt so far may have reached Nomad: an early one can land late.
func (r Request) next(maybeDelivered bool) nextStep {
	switch {
	case !maybeDelivered, !r.writes(), r.Repeat.rule == freely:
		return resend
	case r.Repeat.rule == afterLooking:
		return lookFirst
	}
	return stop
}
