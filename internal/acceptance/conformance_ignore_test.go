package acceptance

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const ignoreAll = "lifecycle { ignore_changes = all }"

// ignoreOutsideEdit runs on a configuration that is applied.
func (f family) ignoreOutsideEdit() {
	f.T.Helper()
	f.PlanNothing()
	for _, s := range f.members {
		if s.write != nil {
			s.write(s.Project, outside)
		}
	}
	wantLeft := func() {
		for _, s := range f.members {
			if s.write != nil {
				s.want(outside)
			}
		}
	}

	f.Proxy.Requests()
	f.PlanDuringOutage().Apply()
	f.Edit(`"one"`, `"two"`)
	f.Apply().Has("0 added, 0 changed, 0 destroyed").Lacks("outside Terraform")
	f.PlanDuringOutage().Apply()
	f.WantNoRequests(writes)
	wantLeft()

	f.Edit(ignoreAll, "")
	f.Apply()
	f.want("two")
	f.PlanNothing()
}

func TestAccConformance_IgnoredOutsideEditIsNeverOverwritten(t *testing.T) {
	forEachFamily(t, everyType, func(f family) {
		f.Edit(`"this" {`, `"this" {`+"\n"+ignoreAll)
		f.Apply()
		f.ignoreOutsideEdit()
	})
}

func TestAccConformance_IgnoredWriteOnlyArgumentsPlanNothing(t *testing.T) {
	forEachFamily(t, func(c conformanceCase) bool { return c.writeOnly != nil }, func(f family) {
		f.WithWriteOnly()
		for _, s := range f.members {
			c := s.conformanceCase
			if c.writeOnlySince != "" && !f.NomadHas(c.writeOnlySince) {
				c.writeOnly = nil
			}
			c.arguments = ignoreAll + "\n" + strings.NewReplacer(c.writeOnly...).Replace(c.arguments)
			f.Edit(s.config(s.typeName, "this"), c.config(s.typeName, "this"))
		}
		f.Apply()
		f.ignoreOutsideEdit()
	})
}

func TestConformance_EveryTypeWithAWriteOnlyArgumentTriesIt(t *testing.T) {
	schemas, err := newServer().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	acctest.Check(t, err)
	for name, schema := range schemas.ResourceSchemas {
		if hasWriteOnly(schema.Block) && conformanceCases[name].writeOnly == nil {
			t.Errorf("the conformance case of %s needs writeOnly", name)
		}
	}
}

func hasWriteOnly(block *tfprotov6.SchemaBlock) bool {
	return slices.ContainsFunc(block.Attributes, func(a *tfprotov6.SchemaAttribute) bool { return a.WriteOnly }) ||
		slices.ContainsFunc(block.BlockTypes, func(b *tfprotov6.SchemaNestedBlock) bool { return hasWriteOnly(b.Block) })
}
