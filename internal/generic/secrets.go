package generic

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// checkNothingIsErased refuses an update that would lose a secret of the live object, unless its plan shows that.
func (t *objectType[M, T]) checkNothingIsErased(ctx context.Context, a writeCall, h held, live T) error {
	if t.Secrets == nil {
		return nil
	}
	value, valueErr := t.checkedValue(ctx, a.config, tfvalue.AsPlanned(a.plan, h.state))
	before, stateErr := t.decode(ctx, h.state)
	after, planErr := t.decode(ctx, tfvalue.WithoutUnknowns(a.plan))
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

// checkNothingIsUnstated refuses the first write of an adopted object while that may erase secrets.
func (t *objectType[M, T]) checkNothingIsUnstated(ctx context.Context, config tftypes.Value, h held, plan planned) error {
	if t.Unstated == nil || !h.Adopted || !plan.edited || plan.replacedBy != nil || !config.IsFullyKnown() {
		return nil
	}
	model, err := t.decode(ctx, config)
	if names := t.Unstated(model); err == nil && len(names) > 0 {
		return mayErase(h.name, names)
	}
	return err
}

// contentsDigest is empty unless the state lacks contents that Nomad shows.
func (t *objectType[M, T]) contentsDigest(ctx context.Context, state tftypes.Value, value T) digest {
	if t.Contents == nil || !t.contentIsWriteOnly(ctx, state) {
		return digest{}
	}
	return digestOf(tftypes.NewValue(tftypes.String, t.Contents(value)), rand.Text())
}

// hasContents is nil for a type whose contents Nomad hides. Without a digest it is true, since a write on suspicion could lose a secret.
func (t *objectType[M, T]) hasContents(remembered record, value T) *bool {
	if t.Contents == nil {
		return nil
	}
	return new(!remembered.Contents.kept() || remembered.Contents.matches(tftypes.NewValue(tftypes.String, t.Contents(value))))
}

// isUnchanged reports whether a write-only value is the one that was last applied.
func (t *objectType[M, T]) isUnchanged(ctx context.Context, req resource.ModifyPlanRequest, name string, value tftypes.Value) bool {
	if t.Contents == nil {
		stored, _ := session.ReadPrivate[digest](ctx, req.Private, digestKey(name)) // One that cannot be read matches nothing.
		return stored.matches(value)
	}
	if !t.contentIsWriteOnly(ctx, req.State.Raw) {
		return false
	}
	remembered, recordErr := session.ReadPrivate[record](ctx, req.Private, recordKey)
	wanted, err := t.valueOf(ctx, req.Config.Raw)
	return recordErr == nil && err == nil && *t.hasContents(remembered, wanted)
}
