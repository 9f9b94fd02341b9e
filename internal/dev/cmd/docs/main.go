// Docs generates the reference from the provider's schema, the examples and the package manual. The guides are written by hand.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/manual"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

var check = flag.Bool("check", false, "change nothing, and fail if the reference is stale")

func main() {
	flag.Parse()
	lab.Main(run)
}

func run(ctx context.Context, l *lab.Lab) error {
	root, err := tools.Root()
	if err != nil {
		return err
	}
	// tfplugindocs empties the folder that it writes to, guides included.
	fresh, docs := filepath.Join(l.Dir, "docs"), filepath.Join(root, "docs")
	if err := generate(ctx, l, root); err != nil {
		return err
	}
	if *check {
		if _, err := tools.Run(exec.CommandContext(ctx, "diff", "-ru", "-x", "guides", docs, fresh)); err != nil {
			return fmt.Errorf("the reference is stale; run make docs\n%w", err)
		}
		return nil
	}
	for _, name := range slices.AppendSeq([]string{"index.md"}, maps.Keys(manual.Pages)) {
		if err := os.RemoveAll(filepath.Join(docs, name)); err != nil {
			return err
		}
	}
	return os.CopyFS(docs, os.DirFS(fresh))
}

// generate hands over the schema, because tfplugindocs would download a Terraform of its own to get it.
func generate(ctx context.Context, l *lab.Lab, root string) error {
	generator, err := tools.PluginDocs.Path(ctx)
	if err == nil {
		err = l.Build(ctx)
	}
	if err != nil {
		return err
	}
	workspace, err := l.Workspace("", "")
	if err != nil {
		return err
	}
	schema, err := workspace.Schema(ctx)
	if err != nil {
		return err
	}
	describePlainLists(schema)
	text, err := json.Marshal(tfjson.ProviderSchemas{FormatVersion: "1.0", Schemas: map[string]*tfjson.ProviderSchema{"nomad": schema}})
	if err != nil {
		return err
	}
	schemaFile := filepath.Join(l.Dir, "schema.json")
	return lab.InTurn(
		func() error { return os.WriteFile(schemaFile, text, 0o600) },
		func() error { return writeTemplates(filepath.Join(l.Dir, "templates")) },
		func() error {
			return os.CopyFS(filepath.Join(l.Dir, "examples"), os.DirFS(filepath.Join(root, "examples")))
		},
		func() error {
			_, err := tools.Run(exec.CommandContext(ctx, generator, "generate",
				"--provider-dir", l.Dir, "--provider-name", "nomad", "--rendered-provider-name", "Nomad", "--providers-schema", schemaFile))
			return err
		})
}

// describePlainLists describes the members of each list of objects, whose type has no place for that. Most are nested in a data source.
func describePlainLists(schema *tfjson.ProviderSchema) {
	describe := func(resource, attribute string, members *tfjson.SchemaNestedAttributeType) {
		plain := schema.ResourceSchemas[resource].Block.Attributes[attribute]
		plain.AttributeType, plain.AttributeNestedType = cty.NilType, members
	}
	borrow := func(resource, attribute, dataSource string) {
		describe(resource, attribute, schema.DataSourceSchemas[dataSource].Block.Attributes[attribute].AttributeNestedType)
	}
	borrow("nomad_dynamic_host_volume_registration", "constraint", "nomad_dynamic_host_volume")
	for _, attribute := range []string{"constraints", "periodic_config", "update_strategy", "task_groups"} {
		borrow("nomad_job", attribute, "nomad_job")
	}
	topology := &tfjson.SchemaNestedAttributeType{NestingMode: tfjson.SchemaNestingModeList, Attributes: map[string]*tfjson.SchemaAttribute{
		"segments": {
			Computed: true, AttributeType: cty.Map(cty.String), DescriptionKind: tfjson.SchemaDescriptionKindMarkdown,
			Description: "The place in the plugin's terms, such as `{ zone = \"a\" }`.",
		},
	}}
	for _, resource := range []string{"nomad_csi_volume", "nomad_csi_volume_registration", "nomad_external_volume", "nomad_volume"} {
		describe(resource, "topologies", topology)
	}
}
