package job

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

func TestShapeOf_FreeArgumentsHaveNoValidator(t *testing.T) {
	hcl2, _ := hcl2Block().(schema.ListNestedBlock)
	for _, level := range []struct {
		attributes map[string]schema.Attribute
		free       []string
	}{{resourceSchema().Attributes, freeArguments}, {hcl2.NestedObject.Attributes, freeHCL2Arguments}} {
		for _, name := range level.free {
			text, isText := level.attributes[name].(schema.StringAttribute)
			entries, isMap := level.attributes[name].(schema.MapAttribute)
			if !isText && !isMap || len(text.Validators)+len(entries.Validators) > 0 {
				t.Errorf("the contents of %s have to be part of a job's shape", name)
			}
		}
	}
}
