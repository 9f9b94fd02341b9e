package job

import (
	"reflect"
	"testing"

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
