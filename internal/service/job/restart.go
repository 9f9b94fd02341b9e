package job

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// triggersRestart is also true if what is unknown may turn out to be a change. A null value counts as unset, and so does an empty map.
func triggersRestart(before, now types.Map) bool {
	was, is := variables(before), variables(now)
	if len(was) == 0 || len(is) == 0 {
		return len(was) > 0 && now.IsUnknown()
	}
	return !maps.EqualFunc(was, is, func(a, b *string) bool { return a != nil && b != nil && *a == *b })
}
