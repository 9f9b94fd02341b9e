package generic

import (
	"context"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Terraform cannot see a write-only value change. Where its version is computed and omitted, a digest in private state can.

const versionSuffix = "_version"

// A versionRule gives the version of the write-only argument with this name. Prior has no type in a create.
type versionRule func(name string, value, prior tftypes.Value) tftypes.Value

// withVersions plans each omitted version. It reaches into the blocks that there is at most one of.
func (s shape) withVersions(config, prior, plan tftypes.Value, rule versionRule) tftypes.Value {
	if blocks := tfvalue.ElementsOf(plan); len(blocks) == 1 && !tfvalue.IsSetType(plan) {
		blocks[0] = s.withVersions(tfvalue.ElementAt(tfvalue.ElementsOf(config), 0), tfvalue.ElementAt(tfvalue.ElementsOf(prior), 0),
			blocks[0], rule)
		return tftypes.NewValue(plan.Type(), blocks)
	}
	if !tfvalue.IsObject(plan) || !tfvalue.IsPresent(plan) || !tfvalue.IsPresent(config) {
		return plan
	}

	all, configured, before := tfvalue.MembersOf(plan), tfvalue.MembersOf(config), tfvalue.MembersOf(prior)
	for name, nested := range s.nested {
		if version := name + versionSuffix; nested.versioned && configured[version].IsNull() {
			all[version] = rule(name, configured[name], before[version])
		} else if nested.nested != nil {
			all[name] = nested.withVersions(configured[name], before[name], all[name], rule)
		}
	}
	return tftypes.NewValue(plan.Type(), all)
}

// planVersions gives the proposal with its omitted versions.
//
// A plan gets null for a write-only argument under ignore_changes, just as for one that was removed. In that doubt a secret is left
// alone: its absence is an edit only together with another, and that write sends what the apply's configuration has.
func (t *objectType[M, T]) planVersions(ctx context.Context, req resource.ModifyPlanRequest, private record.Private) tftypes.Value {
	config, state := req.Config.Raw, req.State.Raw
	mayBeIgnored := func(name string, value, prior tftypes.Value) bool {
		// Without a digest the version was set, and ignore_changes would have kept it in the configuration.
		return value.IsNull() && tfvalue.IsPresent(prior) && (t.Hidden.Contents != nil || private.WriteOnly(name).Exists())
	}
	var inDoubt bool
	plan := func(ifIgnored func(prior tftypes.Value) tftypes.Value) tftypes.Value {
		return t.shape().withVersions(config, state, req.Plan.Raw, func(name string, value, prior tftypes.Value) tftypes.Value {
			if mayBeIgnored(name, value, prior) {
				inDoubt = true
				return ifIgnored(prior)
			}
			return nextVersion(value, prior, t.isAsApplied(ctx, req, private, name, value))
		})
	}

	kept := plan(func(prior tftypes.Value) tftypes.Value { return prior })
	if !inDoubt {
		return kept
	}
	if !t.shape().arguments(config).IsFullyKnown() {
		return plan(tfvalue.Unknown)
	}
	spelt := t.shape().keepPrior(tftypes.NewAttributePath(), config, state, kept, t.meaningIn(ctx, state))
	if len(t.differences(ctx, spelt, state)) == 0 {
		return kept
	}
	return plan(tfvalue.Null)
}

// hasWriteOnlyValue reports whether the configuration has any secret to write that the state lacks.
func (s shape) hasWriteOnlyValue(config tftypes.Value) (has bool) {
	s.rewrite(config, func(s shape, value tftypes.Value) tftypes.Value {
		has = has || s.versioned && !value.IsNull()
		return value
	})
	return has
}

func nextVersion(value, prior tftypes.Value, unchanged bool) tftypes.Value {
	var number big.Float
	switch {
	case !value.IsFullyKnown():
		return tftypes.NewValue(tftypes.Number, tftypes.UnknownValue)
	case value.IsNull():
		return tftypes.NewValue(tftypes.Number, nil)
	case unchanged && prior.Type() != nil:
		return prior
	case !tfvalue.IsPresent(prior) || prior.As(&number) != nil:
		return tftypes.NewValue(tftypes.Number, 1)
	}
	last, _ := number.Int64()
	return tftypes.NewValue(tftypes.Number, last+1)
}

// writeDigests follows a write. A value whose version is set leaves no trace.
func (s shape) writeDigests(config tftypes.Value, private record.Private) {
	if blocks := tfvalue.ElementsOf(config); len(blocks) == 1 {
		config = blocks[0]
	}
	configured := tfvalue.MembersOf(config)
	for name, nested := range s.nested {
		switch {
		case !nested.versioned:
			nested.writeDigests(configured[name], private)
		case tfvalue.IsPresent(configured[name]) && configured[name+versionSuffix].IsNull():
			private.SetWriteOnly(name, record.NewDigest(tfvalue.TextToHash(configured[name])))
		default:
			private.SetWriteOnly(name, record.Digest{})
		}
	}
}
