package acl

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func TestGetsAnotherSecret(t *testing.T) {
	one, two := types.Int64Value(1), types.Int64Value(2)
	a, b := types.StringValue("a"), types.StringValue("b")
	for name, c := range map[string]struct {
		before, after tokenModel
		want          bool
	}{
		"a new version":         {tokenModel{SecretVersion: one}, tokenModel{SecretVersion: two, SecretWO: b}, true},
		"the same version":      {tokenModel{SecretVersion: one}, tokenModel{SecretVersion: one, SecretWO: b}, false},
		"an unknown version":    {tokenModel{SecretVersion: one}, tokenModel{SecretVersion: types.Int64Unknown(), SecretWO: b}, false},
		"an unknown secret":     {tokenModel{SecretVersion: one}, tokenModel{SecretVersion: two, SecretWO: types.StringUnknown()}, true},
		"a version alone":       {tokenModel{SecretVersion: one}, tokenModel{SecretVersion: two}, false},
		"not the stored secret": {tokenModel{SecretID: a}, tokenModel{SecretVersion: one, SecretWO: b}, true},
		"the stored secret":     {tokenModel{SecretID: a}, tokenModel{SecretVersion: one, SecretWO: types.StringValue("A\n")}, false},
		"none was stored":       {tokenModel{}, tokenModel{SecretVersion: one, SecretWO: a}, true},
	} {
		if got := getsAnotherSecret(c.before, c.after) != nil; got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestPlanSecret(t *testing.T) {
	none, one := tftypes.NewValue(tftypes.Number, nil), tftypes.NewValue(tftypes.Number, 1)
	yes, no := tftypes.NewValue(tftypes.Bool, true), tftypes.NewValue(tftypes.Bool, false)
	kept := tftypes.NewValue(tftypes.String, "a")
	null, unknown := tfvalue.Null(kept), tfvalue.Unknown(kept)
	for name, c := range map[string]struct{ versionBefore, version, stores, secret, wantVersion, want tftypes.Value }{
		"a stored secret":       {none, none, yes, kept, none, kept},
		"no longer stored":      {none, none, no, kept, none, null},
		"stored again":          {none, none, yes, null, none, unknown},
		"an unknown switch":     {none, none, tfvalue.Unknown(yes), kept, none, unknown},
		"a chosen secret":       {none, one, yes, kept, one, null},
		"one that is unknown":   {none, tfvalue.Unknown(one), yes, kept, tfvalue.Unknown(one), unknown},
		"its argument has gone": {one, none, yes, null, one, null},
	} {
		got := planSecret(nil, tfvalue.Members{versionArgument: c.versionBefore},
			tfvalue.Members{versionArgument: c.version, storeArgument: c.stores, secretAttribute: c.secret})
		if !got[versionArgument].Equal(c.wantVersion) || !got[secretAttribute].Equal(c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
