package generic

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestIdentity_Imported(t *testing.T) {
	const refused = "refused"
	inNamespace := Named("path").InNamespace()
	for _, c := range []struct {
		identity          Identity
		id, given, wanted string
	}{
		{Named("name"), "a@b", "", "{a@b }"},
		{Named("name"), "", `{"name": "a"}`, "{a }"},
		{Named("name"), "", `{"name": ""}`, refused},
		{inNamespace, "a", "", "{a default}"},
		{inNamespace, "a@b@c", "", "{a@b c}"},
		{inNamespace, "a@", "", refused},
		{inNamespace, "", `{"path": "a"}`, "{a default}"},
		{inNamespace, "", `{"path": "a", "namespace": "b"}`, "{a b}"},
		{ServerAssigned().InNamespace(), "uuid@b", "", "{uuid b}"},
		{Singleton("only"), "only", "", "{only }"},
		{Singleton("only"), "other", "", refused},
		{Singleton("only"), "", `{"id": "other"}`, refused},
	} {
		req := resource.ImportStateRequest{ID: c.id}
		if schema := c.identity.schema("thing"); c.given != "" {
			req.Identity = &tfsdk.ResourceIdentity{Schema: schema, Raw: parse(t, schema.Type().TerraformType(t.Context()), c.given)}
		}
		got := refused
		if key, err := c.identity.imported(req); err == nil {
			got = fmt.Sprint(key)
		}
		acctest.Equal(t, c.id+c.given, got, c.wanted)
	}
}
