package generic

import (
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// omitsNothingSet looks at what a proposed state cannot show: the CLI proposes the prior value for
// a computed argument that is omitted, and nothing for a write-only one. It is false in any doubt.
func (s shape) omitsNothingSet(config, prior tftypes.Value) bool {
	switch {
	case s.versioned:
		return config.IsNull()
	case config.IsNull() && s.hasOwnRule:
		return false
	case config.IsNull() && s.hasDefault:
		return prior.Equal(s.withDefaults(config))
	case s.nested == nil || config.IsNull():
		return true
	case tfvalue.IsObject(config):
		configured, before := tfvalue.MembersOf(config), tfvalue.MembersOf(prior)
		for name, nested := range s.nested {
			if before[name].Type() == nil || !nested.omitsNothingSet(configured[name], before[name]) {
				return false
			}
		}
		return true
	case tfvalue.IsSetType(config) || tfvalue.HasMembers(config):
		// These have no order to pair the objects by.
		return tfvalue.IsEmpty(config) || !s.fillsIn()
	}
	return slices.EqualFunc(tfvalue.ElementsOf(config), tfvalue.ElementsOf(prior), s.omitsNothingSet)
}

// fillsIn reports whether a plan may give anything in here a value that the configuration does not.
func (s shape) fillsIn() bool {
	for _, nested := range s.nested {
		if nested.fillsIn() {
			return true
		}
	}
	return s.hasDefault || s.hasOwnRule || s.versioned
}

// hasOwnRule finds a plan modifier that is not the framework's. Those act only on a change.
func hasOwnRule(attribute schema.Attribute) bool {
	modifiers := reflect.ValueOf(attribute).FieldByName("PlanModifiers")
	for i := 0; modifiers.IsValid() && i < modifiers.Len(); i++ {
		if !strings.HasPrefix(modifiers.Index(i).Elem().Type().PkgPath(), "github.com/hashicorp/terraform-plugin-framework/") {
			return true
		}
	}
	return false
}

// hasEveryBlock is false if a list or a set of nested objects is null.
func (s shape) hasEveryBlock(value tftypes.Value) bool {
	complete := true
	s.rewrite(value, func(s shape, value tftypes.Value) tftypes.Value {
		complete = complete && (s.nested == nil || tfvalue.IsObject(value) || !value.IsNull())
		return value
	})
	return complete
}
