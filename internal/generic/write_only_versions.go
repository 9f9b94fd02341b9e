package generic

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Terraform cannot see a write-only value change. Where its version is computed and omitted, a digest in private state can.

const versionSuffix = "_version"

// withVersions plans each omitted version. It reaches into the blocks that there is at most one of.
func (s shape) withVersions(config, prior, plan tftypes.Value, unchanged func(name string, value tftypes.Value) bool) tftypes.Value {
	if blocks := tfvalue.ElementsOf(plan); len(blocks) == 1 && !tfvalue.IsSetType(plan) {
		blocks[0] = s.withVersions(tfvalue.ElementAt(tfvalue.ElementsOf(config), 0), tfvalue.ElementAt(tfvalue.ElementsOf(prior), 0),
			blocks[0], unchanged)
		return tftypes.NewValue(plan.Type(), blocks)
	}
	if !tfvalue.IsObject(plan) || !tfvalue.IsPresent(plan) || !tfvalue.IsPresent(config) {
		return plan
	}
	all, configured, before := tfvalue.MembersOf(plan), tfvalue.MembersOf(config), tfvalue.MembersOf(prior)
	for name, nested := range s.nested {
		if version := name + versionSuffix; nested.versioned && configured[version].IsNull() {
			all[version] = nextVersion(configured[name], before[version], unchanged(name, configured[name]))
		} else if nested.nested != nil {
			all[name] = nested.withVersions(configured[name], before[name], all[name], unchanged)
		}
	}
	return tftypes.NewValue(plan.Type(), all)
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
