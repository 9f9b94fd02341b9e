package acceptance

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// bothWays asks the framework whenever the shortcut for objects has answered by itself, and compares.
type bothWays struct {
	acctest.Twins
	shortcut generic.Shortcut
	t        *testing.T
	taken    *sync.Map
}

func newBothWays(t *testing.T, taken *sync.Map) bothWays {
	t.Helper()
	short, long := newObjectShortcut(), newObjectShortcut()
	return bothWays{acctest.Twins{ProviderServer: long.ProviderServer, Twin: short}, short, t, taken}
}

func newObjectShortcut() generic.Shortcut {
	jobs, _ := reflect.ValueOf(newServer()).Field(0).Interface().(job.Shortcut)
	packing, _ := jobs.ProviderServer.(job.Packing)
	objects, _ := packing.ProviderServer.(generic.Shortcut)
	return objects
}

// alone has nothing behind the shortcut.
func (b bothWays) alone() generic.Shortcut {
	b.shortcut.ProviderServer = acctest.DeadEnd{}
	return b.shortcut
}

// An answer is what the calls have in common.
type answer struct {
	state       *tfprotov6.DynamicValue
	identity    *tfprotov6.ResourceIdentityData
	private     []byte
	diagnostics []*tfprotov6.Diagnostic
}

var allSchemas = sync.OnceValues(func() (*tfprotov6.GetProviderSchemaResponse, *tfprotov6.GetResourceIdentitySchemasResponse) {
	schemas, _ := newServer().GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
	identities, _ := newServer().GetResourceIdentitySchemas(context.Background(), &tfprotov6.GetResourceIdentitySchemasRequest{})
	return schemas, identities
})

func (b bothWays) compare(call, typeName string, short, long answer) {
	b.taken.Store(call+typeName, true)
	schemas, identities := allSchemas()
	describe := func(a answer) string {
		state, err := a.state.Unmarshal(schemas.ResourceSchemas[typeName].ValueType())
		identity := tftypes.NewValue(identities.IdentitySchemas[typeName].ValueType(), nil)
		if a.identity != nil {
			identity, _ = a.identity.IdentityData.Unmarshal(identity.Type())
		}
		return fmt.Sprintf("%v %v %v %s %d diagnostics", state, err, identity, session.SplitPrivate(a.private), len(a.diagnostics))
	}
	if ours, theirs := describe(short), describe(long); ours != theirs {
		b.t.Errorf("the %s of %s gives\n%s\nand the long way\n%s", call, typeName, ours, theirs)
	}
}

func (b bothWays) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	short, _ := b.alone().UpgradeResourceState(ctx, req)
	long, err := b.ProviderServer.UpgradeResourceState(ctx, req)
	if short != nil {
		b.compare("upgrade", req.TypeName, answer{state: short.UpgradedState}, answer{state: long.UpgradedState, diagnostics: long.Diagnostics})
	}
	return long, err
}

func (b bothWays) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	short, _ := b.alone().ReadResource(ctx, req)
	long, err := b.ProviderServer.ReadResource(ctx, req)
	if short != nil {
		b.compare("read", req.TypeName, answer{short.NewState, short.NewIdentity, short.Private, nil}, answer{long.NewState, long.NewIdentity, long.Private, long.Diagnostics})
	}
	return long, err
}

func (b bothWays) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	short, _ := b.alone().PlanResourceChange(ctx, req)
	long, err := b.ProviderServer.PlanResourceChange(ctx, req)
	if short != nil {
		b.compare("plan", req.TypeName, answer{short.PlannedState, short.PlannedIdentity, short.PlannedPrivate, nil},
			answer{long.PlannedState, long.PlannedIdentity, long.PlannedPrivate, long.Diagnostics})
	}
	return long, err
}

func TestAccShortcut_AnswersForObjectsAsTheLongWayDoes(t *testing.T) {
	typeNames := slices.Sorted(maps.Keys(listedKinds))
	p, taken := platformProject(t, typeNames...), &sync.Map{}
	p.Provider(`address = var.address`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))
	config := p.Read("givens.tf") + p.Read("node.tf") + p.Read("provider.tf") + p.Read("main.tf")
	// The second step omits what a proposed state then still shows.
	omitted := strings.NewReplacer(`description = "one"`, "", "\nname = \"one\"", "", `bound_issuer = ["one"]`, "", `job_id = "web"`, "", `parameters = { word = "one" }`, "")
	acctest.RunSteps(t, func() tfprotov6.ProviderServer { return newBothWays(t, taken) }, resource.TestCase{
		Steps: []resource.TestStep{{Config: config}, {Config: omitted.Replace(config)}},
	})
	for _, typeName := range typeNames {
		for _, call := range []string{"upgrade", "read", "plan"} {
			if _, ok := taken.Load(call + typeName); !ok {
				t.Errorf("the shortcut never answered a %s of %s", call, typeName)
			}
		}
	}
}
