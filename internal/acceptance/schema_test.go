package acceptance

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func ourSchema(t *testing.T) *tfjson.ProviderSchema {
	t.Helper()
	workspace, err := acctest.CLI(t).Workspace(t.TempDir(), "")
	acctest.Check(t, err)
	schema, err := workspace.Schema(t.Context())
	acctest.Check(t, err)
	return schema
}

func TestAccSchema_HasAllOfTheOfficialProvidersAndIsNoStricter(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/official/schema.json")
	acctest.Check(t, err)
	var official tfjson.ProviderSchema
	acctest.Check(t, json.Unmarshal(text, &official))
	ours := ourSchema(t)

	acctest.Equal(t, "official types", len(official.ResourceSchemas)+len(official.DataSourceSchemas)+len(official.EphemeralResourceSchemas),
		50)
	compareBlocks(t, "provider", official.ConfigSchema.Block, ours.ConfigSchema.Block)
	for kind, schemas := range map[string][2]map[string]*tfjson.Schema{
		"": {official.ResourceSchemas, ours.ResourceSchemas}, "data.": {official.DataSourceSchemas, ours.DataSourceSchemas},
		"ephemeral.": {official.EphemeralResourceSchemas, ours.EphemeralResourceSchemas},
	} {
		for name, theirs := range schemas[0] {
			if our := schemas[1][name]; our != nil {
				acctest.Equal(t, kind+name+"'s schema version", our.Version, theirs.Version)
				compareBlocks(t, kind+name, theirs.Block, our.Block)
			} else {
				t.Errorf("%s%s is missing", kind, name)
			}
		}
	}
}

// typeOf also takes a nested attribute.
func typeOf(attribute *tfjson.SchemaAttribute) cty.Type {
	nested := attribute.AttributeNestedType
	if nested == nil {
		return attribute.AttributeType
	}
	members := map[string]cty.Type{}
	for name, member := range nested.Attributes {
		members[name] = typeOf(member)
	}
	return map[tfjson.SchemaNestingMode]cty.Type{
		tfjson.SchemaNestingModeSingle: cty.Object(members),
		tfjson.SchemaNestingModeList:   cty.List(cty.Object(members)),
		tfjson.SchemaNestingModeSet:    cty.Set(cty.Object(members)),
		tfjson.SchemaNestingModeMap:    cty.Map(cty.Object(members)),
	}[nested.NestingMode]
}

// holdsObjects is true of a type with attributes, which have no place for a description.
func holdsObjects(typ cty.Type) bool {
	return typ.IsObjectType() || typ.IsCollectionType() && holdsObjects(typ.ElementType())
}

func compareBlocks(t *testing.T, path string, official, ours *tfjson.SchemaBlock) {
	t.Helper()
	for name, theirs := range official.Attributes {
		our := ours.Attributes[name]
		switch {
		case our == nil:
			t.Errorf("%s.%s is missing", path, name)
		case theirs.AttributeNestedType != nil && our.AttributeNestedType == nil && (theirs.Optional || theirs.Required):
			t.Errorf("%s.%s is a plain argument, whose members cannot be omitted", path, name)
		case theirs.AttributeNestedType != nil && our.AttributeNestedType != nil:
			acctest.Equal(t, path+"."+name+"'s nesting", our.AttributeNestedType.NestingMode, theirs.AttributeNestedType.NestingMode)
			compareBlocks(t, path+"."+name,
				&tfjson.SchemaBlock{Attributes: theirs.AttributeNestedType.Attributes},
				&tfjson.SchemaBlock{Attributes: our.AttributeNestedType.Attributes})
		case !typeOf(our).Equals(typeOf(theirs)):
			t.Errorf("%s.%s is %#v, want %#v", path, name, typeOf(our), typeOf(theirs))
		case name == "id":
			// The official provider's SDK marks it optional, and then refuses any value.
		case (theirs.Optional || theirs.Required) && !our.Optional && !our.Required:
			t.Errorf("%s.%s cannot be set", path, name)
		case theirs.Computed && !our.Computed, theirs.WriteOnly != our.WriteOnly, theirs.Sensitive && !our.Sensitive:
			t.Errorf("%s.%s is %+v, want %+v", path, name, our, theirs)
		case our.Sensitive && !theirs.Sensitive && !strings.HasPrefix(path, "provider"):
			t.Errorf("%s.%s is sensitive, which breaks outputs", path, name)
		}
	}
	for name, our := range ours.Attributes {
		if theirs := official.Attributes[name]; our.Required && (theirs == nil || !theirs.Required) {
			t.Errorf("%s.%s is required", path, name)
		}
	}
	for name, theirs := range official.NestedBlocks {
		if our := ours.NestedBlocks[name]; our == nil || our.NestingMode != theirs.NestingMode {
			t.Errorf("block %s.%s is %+v, want %s", path, name, our, theirs.NestingMode)
		} else {
			compareBlocks(t, path+"."+name, theirs.Block, our.Block)
		}
	}
}

func TestAccSchema_EverythingHasADescription(t *testing.T) {
	t.Parallel()
	var undescribed []string
	var walk func(path string, block *tfjson.SchemaBlock)
	walk = func(path string, block *tfjson.SchemaBlock) {
		if block.Description == "" {
			undescribed = append(undescribed, path)
		}
		for name, attribute := range block.Attributes {
			if nested := attribute.AttributeNestedType; nested != nil {
				walk(path+"."+name, &tfjson.SchemaBlock{Description: attribute.Description, Attributes: nested.Attributes})
			} else if attribute.Description == "" || holdsObjects(attribute.AttributeType) {
				undescribed = append(undescribed, path+"."+name)
			}
		}
		for name, nested := range block.NestedBlocks {
			walk(path+"."+name, nested.Block)
		}
	}
	ours := ourSchema(t)
	walk("provider", ours.ConfigSchema.Block)
	for name, schema := range ours.ResourceSchemas {
		walk(name, schema.Block)
	}
	for name, schema := range ours.DataSourceSchemas {
		walk("data."+name, schema.Block)
		if timeouts := schema.Block.NestedBlocks["timeouts"]; timeouts == nil || timeouts.Block.Attributes["read"] == nil {
			t.Errorf("data.%s lacks timeouts.read", name)
		}
	}
	for name, schema := range ours.EphemeralResourceSchemas {
		walk("ephemeral."+name, schema.Block)
	}
	for name, schema := range ours.ActionSchemas {
		walk("action."+name, schema.Block)
	}
	for name, schema := range ours.ListResourceSchemas {
		walk("list."+name, schema.Block)
	}
	slices.Sort(undescribed)
	const describedByMakeDocs = "nomad_csi_volume.topologies nomad_csi_volume_registration.topologies " +
		"nomad_dynamic_host_volume_registration.constraint nomad_external_volume.topologies nomad_job.constraints " +
		"nomad_job.periodic_config nomad_job.task_groups nomad_job.update_strategy nomad_volume.topologies"
	acctest.Equal(t, "without a description", strings.Join(undescribed, " "), describedByMakeDocs)
}

// Older CLIs crash when they generate the configuration of a type that has one.
func TestAccSchema_NoResourceHasAComputedNestedAttribute(t *testing.T) {
	t.Parallel()
	for typeName, schema := range ourSchema(t).ResourceSchemas {
		for name, attribute := range schema.Block.Attributes {
			if attribute.AttributeNestedType != nil && attribute.Computed {
				t.Errorf("%s.%s is one", typeName, name)
			}
		}
	}
}
