package job

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// The schema and the model each state these defaults.
func TestDefaultedSwitches_AgreeWithTheSchema(t *testing.T) {
	inModel := map[string]bool{}
	for field, value := range reflect.ValueOf(defaultedSwitches{}.withDefaults()).Fields() {
		if on, _ := value.Interface().(types.Bool); !on.IsNull() {
			inModel[field.Tag.Get("tfsdk")] = on.ValueBool()
		}
	}
	if !reflect.DeepEqual(inModel, switchDefaults) {
		t.Errorf("the model has %v, and the schema %v", inModel, switchDefaults)
	}
}

func TestTriggersRestart(t *testing.T) {
	null, unknown := types.MapNull(types.StringType), types.MapUnknown(types.StringType)
	of := func(a, b types.String) types.Map {
		return types.MapValueMust(types.StringType, map[string]attr.Value{"a": a, "b": b})
	}
	one, two, none := types.StringValue("1"), types.StringValue("2"), types.StringNull()
	for name, c := range map[string]struct {
		before, now types.Map
		want        bool
	}{
		"the same":                  {of(one, none), of(one, none), false},
		"another value":             {of(one, none), of(two, none), true},
		"another key":               {of(one, none), of(none, one), true},
		"one more":                  {of(one, none), of(one, two), true},
		"one fewer":                 {of(one, two), of(one, none), true},
		"an unknown value":          {of(one, none), of(types.StringUnknown(), none), true},
		"an unknown map":            {of(one, none), unknown, true},
		"set for the first time":    {null, of(one, none), false},
		"filled for the first time": {of(none, none), of(one, none), false},
		"unknown at first":          {null, unknown, false},
		"removed":                   {of(one, none), null, false},
		"emptied":                   {of(one, none), of(none, none), false},
	} {
		if got := triggersRestart(c.before, c.now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
