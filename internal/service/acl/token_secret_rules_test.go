package acl

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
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
