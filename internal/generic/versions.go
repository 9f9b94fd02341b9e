package generic

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Terraform cannot see a write-only value change. Where its version is computed and omitted, a digest in private state can.

const versionSuffix = "_version"

// A digest's JSON is part of the state's format. The official provider writes it without a salt.
type digest struct {
	Hash string `json:"hash"`
	Salt string `json:"salt,omitempty"`
}

func digestKey(attribute string) string { return attribute + "_hash" }

func digestOf(value tftypes.Value, salt string) digest {
	return digest{fmt.Sprintf("%x", sha256.Sum256([]byte(salt+hashedText(value)))), salt}
}

// hashedText is JSON for a list or a map of strings, as in the official provider.
func hashedText(value tftypes.Value) string {
	var encoded []byte // Strings always encode.
	switch value.Type().(type) {
	case tftypes.List:
		texts := []string{}
		for _, element := range tfvalue.ElementsOf(value) {
			texts = append(texts, tfvalue.StringOf(element))
		}
		encoded, _ = json.Marshal(texts)
	case tftypes.Map:
		texts := map[string]string{}
		for key, entry := range tfvalue.MembersOf(value) {
			texts[key] = tfvalue.StringOf(entry)
		}
		encoded, _ = json.Marshal(texts)
	default:
		return tfvalue.StringOf(value)
	}
	return string(encoded)
}

func (d digest) kept() bool { return d.Hash != "" }

func (d digest) matches(value tftypes.Value) bool { return d == digestOf(value, d.Salt) }

// withVersions plans each omitted version. It reaches into the blocks that there is at most one of.
func (s shape) withVersions(config, prior, plan tftypes.Value, unchanged func(name string, value tftypes.Value) bool) tftypes.Value {
	if blocks := tfvalue.ElementsOf(plan); len(blocks) == 1 && !tfvalue.IsSetType(plan) {
		blocks[0] = s.withVersions(tfvalue.ElementAt(tfvalue.ElementsOf(config), 0), tfvalue.ElementAt(tfvalue.ElementsOf(prior), 0), blocks[0], unchanged)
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
func (s shape) writeDigests(ctx context.Context, config tftypes.Value, private session.Private) (diagnostics diag.Diagnostics) {
	if blocks := tfvalue.ElementsOf(config); len(blocks) == 1 {
		config = blocks[0]
	}
	configured := tfvalue.MembersOf(config)
	for name, nested := range s.nested {
		switch {
		case !nested.versioned:
			diagnostics.Append(nested.writeDigests(ctx, configured[name], private)...)
		case tfvalue.IsPresent(configured[name]) && configured[name+versionSuffix].IsNull():
			diagnostics.Append(session.WritePrivate(ctx, private, digestKey(name), digestOf(configured[name], rand.Text()))...)
		default:
			diagnostics.Append(private.SetKey(ctx, digestKey(name), nil)...)
		}
	}
	return diagnostics
}

// NoteWriteOnly keeps a salted digest of a write-only value that has been applied.
func NoteWriteOnly(ctx context.Context, private session.Private, name string, value attr.Value) diag.Diagnostics {
	raw, err := value.ToTerraformValue(ctx)
	if err != nil || !tfvalue.IsPresent(raw) {
		return private.SetKey(ctx, digestKey(name), nil)
	}
	return session.WritePrivate(ctx, private, digestKey(name), digestOf(raw, rand.Text()))
}

// WriteOnlyDiffers is true only if a digest was kept, and the value is known to be another.
func WriteOnlyDiffers(ctx context.Context, private session.Private, name string, value attr.Value) bool {
	stored, _ := session.ReadPrivate[digest](ctx, private, digestKey(name))
	raw, err := value.ToTerraformValue(ctx)
	return err == nil && stored.Hash != "" && raw.IsFullyKnown() && !stored.matches(raw)
}
