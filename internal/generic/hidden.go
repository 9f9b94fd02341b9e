package generic

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// checkNothingIsErased refuses an update that would lose a secret of the live object, unless its plan shows that.
func (t *objectType[M, T]) checkNothingIsErased(ctx context.Context, call writeCall, h held, live T) error {
	if t.Hidden.Secrets == nil {
		return nil
	}
	value, valueErr := t.checkedValue(ctx, call.config, tfvalue.AsPlanned(call.plan, h.state))
	before, stateErr := t.decode(ctx, h.state)
	after, planErr := t.decode(ctx, tfvalue.WithoutUnknowns(call.plan))
	if err := cmp.Or(valueErr, stateErr, planErr); err != nil {
		return err
	}
	erased := slices.DeleteFunc(t.Hidden.Loses(live, value), func(name string) bool {
		return slices.Contains(t.Hidden.Secrets(before), name) && !slices.Contains(t.Hidden.Secrets(after), name)
	})
	if len(erased) > 0 {
		return t.wouldErase(h.name, erased)
	}
	return nil
}

// Incomparable is the entry of Hidden.Differences for a secret. Taking it for equal would be a guess.
func Incomparable(secret string) string { return secret + " (hidden by Nomad, so it may)" }

// checkNothingIsUnstated refuses the first write of an adopted object while that may erase secrets.
func (t *objectType[M, T]) checkNothingIsUnstated(ctx context.Context, config tftypes.Value, h held, plan planned) error {
	if t.Hidden.Unstated == nil || !h.Adopted || !plan.edited || plan.replacedBy != nil || !config.IsFullyKnown() {
		return nil
	}
	model, err := t.decode(ctx, config)
	if names := t.Hidden.Unstated(model); err == nil && len(names) > 0 {
		return mayErase(h.name, names)
	}
	return err
}

// contentsDigest is empty unless the state lacks contents that Nomad shows.
func (t *objectType[M, T]) contentsDigest(ctx context.Context, state tftypes.Value, value T) record.Digest {
	if t.Hidden.Contents == nil || !t.contentIsWriteOnly(ctx, state) {
		return record.Digest{}
	}
	return record.NewDigest(t.Hidden.Contents(value))
}

// hasContents is nil for a type whose contents Nomad hides. Without a digest it is true, since a write on suspicion could lose a secret.
func (t *objectType[M, T]) hasContents(remembered record.OfObject, value T) *bool {
	if t.Hidden.Contents == nil {
		return nil
	}
	return new(!remembered.Contents.Exists() || remembered.Contents.Matches(t.Hidden.Contents(value)))
}

// isAsApplied reports whether a write-only value is the one that was last applied.
func (t *objectType[M, T]) isAsApplied(
	ctx context.Context, req resource.ModifyPlanRequest, private record.Private, name string, value tftypes.Value,
) bool {
	switch {
	case req.State.Raw.IsNull():
		return false
	case t.Hidden.Contents == nil:
		return private.WriteOnly(name).Matches(tfvalue.TextToHash(value))
	case !t.contentIsWriteOnly(ctx, req.State.Raw):
		return false
	}
	remembered, recordErr := private.Object()
	wanted, err := t.valueOf(ctx, req.Config.Raw)
	return recordErr == nil && err == nil && *t.hasContents(remembered, wanted)
}
