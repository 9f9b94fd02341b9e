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

func TestVariables_TakesNullForUnsetAndNilForUnknown(t *testing.T) {
	got := variables(types.MapValueMust(types.StringType, map[string]attr.Value{
		"set": types.StringValue("1"), "null": types.StringNull(), "unknown": types.StringUnknown(),
	}))
	if want := (map[string]*string{"set": new("1"), "unknown": nil}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
