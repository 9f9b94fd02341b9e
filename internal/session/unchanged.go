package session

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Unchanged is a resource's answer to a refresh or a plan in which it has not changed. The server sends it without
// the framework, which would convert each value several times and walk the schema for each attribute.
type Unchanged struct {
	State *tfprotov6.DynamicValue
	// Identity is for a refresh. A plan keeps the one that the state has.
	Identity    *tfprotov6.ResourceIdentityData
	Diagnostics diag.Diagnostics
}
