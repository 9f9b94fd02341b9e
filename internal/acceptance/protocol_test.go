package acceptance

import (
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/provider"
)

// objectOf gives the named attributes, and null for the others.
func objectOf(t *testing.T, schema *tfprotov6.Schema, given map[string]tftypes.Value) *tfprotov6.DynamicValue {
	t.Helper()
	typ, _ := schema.ValueType().(tftypes.Object)
	value := tftypes.NewValue(typ, nil)
	if given != nil {
		members := map[string]tftypes.Value{}
		for name, member := range typ.AttributeTypes {
			members[name] = tftypes.NewValue(member, nil)
			if _, wanted := given[name]; wanted {
				members[name] = given[name]
			}
		}
		value = tftypes.NewValue(typ, members)
	}
	encoded, err := tfprotov6.NewDynamicValue(typ, value)
	acctest.Check(t, err)
	return &encoded
}

// No released CLI allows deferral during a plan, so this speaks the protocol itself.
func TestAccDeferral_ProtocolDeferralIsUsedWhereAllowed(t *testing.T) {
	p := acctest.ProjectOn(t, acctest.Server.Get(t), "")
	t.Setenv("NOMAD_ADDR", p.Proxy.Address)
	ctx, plugin := t.Context(), provider.NewServer("test")
	schemas, err := plugin.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	acctest.Check(t, err)
	_, err = plugin.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{
		Config: objectOf(t, schemas.Provider, map[string]tftypes.Value{
			"address": tftypes.NewValue(tftypes.String, tftypes.UnknownValue),
		}),
		ClientCapabilities: &tfprotov6.ConfigureProviderClientCapabilities{DeferralAllowed: true},
	})
	acctest.Check(t, err)

	wantDeferred := func(what string, deferred *tfprotov6.Deferred, diagnostics []*tfprotov6.Diagnostic) {
		t.Helper()
		if deferred == nil || deferred.Reason != tfprotov6.DeferredReasonProviderConfigUnknown {
			t.Errorf("%s: deferred %v", what, deferred)
		}
		for _, diagnostic := range diagnostics {
			t.Errorf("%s: %s: %s", what, diagnostic.Summary, diagnostic.Detail)
		}
	}
	text := func(value string) tftypes.Value { return tftypes.NewValue(tftypes.String, value) }
	arguments := map[string]tftypes.Value{
		"jobspec": text(`job "a" {}`), "path": text("a"), "job_id": text("a"), "type": text("management"), "bind_type": text("management"),
		"items": tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, map[string]tftypes.Value{"a": text("a")}),
	}
	blocks := map[string]map[string]tftypes.Value{
		"policy":     {"name": text("a")},
		"capability": {"access_mode": text("single-node-writer"), "attachment_mode": text("file-system")},
	}

	for name, schema := range schemas.ResourceSchemas {
		configured := maps.Clone(arguments)
		for _, block := range schema.Block.BlockTypes {
			if members, needed := blocks[block.TypeName]; needed {
				configured[block.TypeName] = tftypes.NewValue(block.ValueType(), []tftypes.Value{
					tftypes.NewValue(block.Block.ValueType(), members),
				})
			}
		}
		// Several types can name one volume, which would get a warning.
		configured["volume_id"] = text(name)
		stored := maps.Clone(configured)
		stored["id"], stored["name"] = text(name), text("a")

		config, state, none := objectOf(t, schema, configured), objectOf(t, schema, stored), objectOf(t, schema, nil)
		read, err := plugin.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
			TypeName: name, CurrentState: state, ClientCapabilities: &tfprotov6.ReadResourceClientCapabilities{DeferralAllowed: true},
		})
		acctest.Check(t, err)
		wantDeferred("reading "+name, read.Deferred, read.Diagnostics)

		request := &tfprotov6.PlanResourceChangeRequest{
			TypeName: name, Config: config, ProposedNewState: config, PriorState: none,
			ClientCapabilities: &tfprotov6.PlanResourceChangeClientCapabilities{DeferralAllowed: true},
		}
		planned, err := plugin.PlanResourceChange(ctx, request)
		acctest.Check(t, err)
		wantDeferred("planning "+name, planned.Deferred, planned.Diagnostics)

		request.Config, request.ProposedNewState, request.PriorState = none, none, state
		planned, err = plugin.PlanResourceChange(ctx, request)
		acctest.Check(t, err)
		acctest.Equal(t, "a deferral of the destroy of "+name+", which would count as done", planned.Deferred, nil)
	}
	for name, schema := range schemas.DataSourceSchemas {
		read, err := plugin.ReadDataSource(ctx, &tfprotov6.ReadDataSourceRequest{
			TypeName: name, Config: objectOf(t, schema, arguments),
			ClientCapabilities: &tfprotov6.ReadDataSourceClientCapabilities{DeferralAllowed: true},
		})
		acctest.Check(t, err)
		wantDeferred("reading data."+name, read.Deferred, read.Diagnostics)
	}
	for _, name := range []string{
		"nomad_acl_bootstrap", "nomad_acl_token", "nomad_csi_volume", "nomad_endpoint", "nomad_job", "nomad_namespace", "nomad_variable",
	} {
		imported, err := plugin.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{
			TypeName: name, ID: "a", ClientCapabilities: &tfprotov6.ImportResourceStateClientCapabilities{DeferralAllowed: true},
		})
		acctest.Check(t, err)
		wantDeferred("importing "+name, imported.Deferred, imported.Diagnostics)
	}
	p.WantNoRequests(acctest.AnyRequest)
}
