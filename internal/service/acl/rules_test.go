package acl

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

var str, unknown = types.StringValue, types.StringUnknown()

func TestBecomesManagement(t *testing.T) {
	for _, c := range []struct {
		before, after, bindName types.String
		want                    bool
	}{
		{str("role"), str("policy"), str("a"), false},
		{str("role"), str("management"), str(""), true},
		{str("management"), str("role"), str("a"), false},
		{str("management"), unknown, unknown, false},
		{str("role"), unknown, unknown, false},
		{str("role"), unknown, str(""), true},
		{str("role"), unknown, str("a"), false},
	} {
		after := bindingRuleModel{BindType: c.after, BindName: c.bindName}
		if got := becomesManagement(bindingRuleModel{BindType: c.before}, after) != nil; got != c.want {
			t.Errorf("%v to %v, named %v: got %t", c.before, c.after, c.bindName, got)
		}
	}
}

func TestBootstrap_After(t *testing.T) {
	state := bootstrap{ID: str("a"), AccessorID: str("a"), ModifyIndex: types.Int64Value(7), Secret: str("s")}
	for name, c := range map[string]struct {
		plan                   bootstrap
		sight                  phase.Sight
		updates, keepsAccessor bool
	}{
		"no change":           {bootstrap{Secret: str("s")}, phase.Sighted, false, true},
		"an outage":           {bootstrap{Secret: str("s")}, phase.Unreachable, true, true},
		"maybe a new cluster": {bootstrap{Secret: str("s")}, phase.Unknown, true, false},
		"another secret":      {bootstrap{Secret: str("t")}, phase.Sighted, true, false},
		"an unknown secret":   {bootstrap{Secret: unknown}, phase.Unreachable, true, false},
		"another version":     {bootstrap{Secret: str("s"), SecretVersion: types.Int64Value(2)}, phase.Sighted, true, false},
	} {
		got := c.plan.after(state, c.sight)
		if got.ModifyIndex.IsUnknown() != c.updates || got.AccessorID.Equal(state.AccessorID) != c.keepsAccessor ||
			!got.ID.Equal(got.AccessorID) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
