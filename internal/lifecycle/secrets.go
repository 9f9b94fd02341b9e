package lifecycle

import (
	"cmp"
	"context"
	"slices"
)

// checkNothingIsErased refuses an update that would lose a secret of the live object, unless its plan shows that.
func (t *objectType[M, T]) checkNothingIsErased(ctx context.Context, a application, h held, live T) error {
	if t.Secrets == nil {
		return nil
	}
	value, valueErr := t.checkedValue(ctx, a.config, AsPlanned(a.plan, h.state))
	before, stateErr := t.decode(ctx, h.state)
	after, planErr := t.decode(ctx, withoutUnknowns(a.plan))
	if err := cmp.Or(valueErr, stateErr, planErr); err != nil {
		return err
	}
	erased := slices.DeleteFunc(t.Loses(live, value), func(name string) bool {
		return slices.Contains(t.Secrets(before), name) && !slices.Contains(t.Secrets(after), name)
	})
	if len(erased) > 0 {
		return t.wouldErase(h.name, erased)
	}
	return nil
}

// Incomparable is the entry of HiddenDifferences for a secret. Taking it for equal would be a guess.
func Incomparable(secret string) string { return secret + " (hidden by Nomad, so it may)" }
