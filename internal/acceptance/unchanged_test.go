package acceptance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/provider"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// bothWays gives the CLI the framework's answers. Whenever the wrapper would have answered by itself, it compares the two.
// It has two providers, since one would take the second call about a resource for that of a second holder.
type bothWays struct {
	// Server is the framework of the one provider.
	provider.Server
	// wrapped is the other, and alone is its wrapper with no framework behind it.
	wrapped, alone provider.Server
	t              *testing.T
	taken          *sync.Map
}

func newBothWays(t *testing.T, taken *sync.Map) bothWays {
	t.Helper()
	b := bothWays{wrapped: provider.NewServer("test"), t: t, taken: taken}
	b.Server, _ = reflect.TypeAssert[provider.Server](reflect.ValueOf(provider.NewServer("test")).FieldByName("Server"))
	alone := reflect.New(reflect.TypeOf(b.wrapped)).Elem()
	alone.Set(reflect.ValueOf(b.wrapped))
	alone.FieldByName("Server").Set(reflect.ValueOf(deadEnd{}))
	b.alone, _ = reflect.TypeAssert[provider.Server](alone)
	return b
}

// A deadEnd stands in for the framework, to show that the wrapper has passed a request on.
type deadEnd struct{ provider.Server }

var errPassedOn = errors.New("the wrapper has no answer of its own")

func (deadEnd) UpgradeResourceState(
	context.Context, *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return nil, errPassedOn
}

func (deadEnd) ReadResource(context.Context, *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return nil, errPassedOn
}

func (deadEnd) PlanResourceChange(context.Context, *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return nil, errPassedOn
}

func (b bothWays) ValidateProviderConfig(
	ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	if _, err := b.wrapped.ValidateProviderConfig(ctx, req); err != nil {
		return nil, err
	}
	return b.Server.ValidateProviderConfig(ctx, req)
}

func (b bothWays) ConfigureProvider(
	ctx context.Context, req *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	if _, err := b.wrapped.ConfigureProvider(ctx, req); err != nil {
		return nil, err
	}
	return b.Server.ConfigureProvider(ctx, req)
}

func (b bothWays) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	quick, _ := b.alone.UpgradeResourceState(ctx, req)
	full, err := b.Server.UpgradeResourceState(ctx, req)
	if quick != nil {
		b.compare("upgrade", req.TypeName, answer{state: quick.UpgradedState}, answer{
			state: full.UpgradedState, diagnostics: full.Diagnostics,
		})
	}
	return full, err
}

func (b bothWays) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	quick, _ := b.alone.ReadResource(ctx, req)
	if quick == nil {
		// The framework's way is what finds an outage.
		if _, err := b.wrapped.ReadResource(ctx, req); err != nil {
			return nil, err
		}
		return b.Server.ReadResource(ctx, req)
	}
	byName := *req
	if !isBlind(quick.Private) {
		byName.Private = withStaleJob(req.Private)
	}
	full, err := b.Server.ReadResource(ctx, &byName)
	b.compare("read", req.TypeName,
		answer{quick.NewState, quick.NewIdentity, quick.Private, quick.Diagnostics},
		answer{full.NewState, full.NewIdentity, full.Private, full.Diagnostics})
	return full, err
}

// withStaleJob makes the framework's way read a job itself, and not the list.
func withStaleJob(data []byte) []byte {
	keys, _ := record.Decode(data)
	if private := record.In(keys); private.HasJob() {
		job, _ := private.Job()
		job.Stale = true
		private.SetJob(job)
	}
	return keys.ForFramework()
}

func (b bothWays) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	quick, _ := b.alone.PlanResourceChange(ctx, req)
	full, err := b.Server.PlanResourceChange(ctx, req)
	if quick != nil {
		b.compare("plan", req.TypeName,
			answer{quick.PlannedState, quick.PlannedIdentity, quick.PlannedPrivate, quick.Diagnostics},
			answer{full.PlannedState, full.PlannedIdentity, full.PlannedPrivate, full.Diagnostics})
	}
	return full, err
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

func (a answer) describe(typeName string) (id, all string) {
	schemas, identities := allSchemas()
	state, err := a.state.Unmarshal(schemas.ResourceSchemas[typeName].ValueType())
	identity := tftypes.NewValue(identities.IdentitySchemas[typeName].ValueType(), nil)
	if a.identity != nil {
		identity, _ = a.identity.IdentityData.Unmarshal(identity.Type())
	}
	private, privateErr := record.Decode(a.private)
	all = fmt.Sprintf("%v %v %v %s %v %d diagnostics", state, err, identity, private.ForFramework(), privateErr, len(a.diagnostics))
	return tfvalue.StringOf(tfvalue.MembersOf(state)["id"]), all
}

func isBlind(private []byte) bool {
	keys, _ := record.Decode(private)
	return record.In(keys).Sight().Blind()
}

func (b bothWays) compare(call, typeName string, quick, full answer) {
	if isBlind(quick.private) {
		call = "blind " + call
	}
	id, ours := quick.describe(typeName)
	b.taken.Store(call+" "+typeName, true)
	b.taken.Store(call+" "+typeName+" "+id, true)
	if _, theirs := full.describe(typeName); ours != theirs {
		b.t.Errorf("the %s of %s gives\n%s\nand the framework\n%s", call, typeName, ours, theirs)
	}
}

// wantTaken takes a type, or a type and an ID.
func wantTaken(t *testing.T, taken *sync.Map, subject string, calls ...string) {
	t.Helper()
	for _, call := range calls {
		if _, ok := taken.Load(call + " " + subject); !ok {
			t.Errorf("the wrapper never answered a %s of %s", call, subject)
		}
	}
}

func TestAccUnchanged_JobIsAnsweredAsByTheFramework(t *testing.T) {
	t.Parallel()
	nomad := acctest.Own{}.Get(t)
	_, err := nomad.API.Namespaces().Register(&api.Namespace{Name: "team"}, nil)
	acctest.Check(t, err)
	side := filepath.Join(t.TempDir(), "side")
	acctest.Check(t, os.WriteFile(side, []byte("1"), 0o600))

	// Each job gets one of these arguments at first, and then the other.
	arguments := [][2]string{
		{"", ""}, {"", ""}, {"", ""}, {"", ""}, {"", ""}, {"", ""}, {"", ""}, {"", ""}, {"", ""}, {"", ""},
		{"preserve_counts = true", ""},
		{"deregister_on_destroy = false", ""},
		{`namespace = "team"`, ""},
		{`namespace = "default"`, ""},
		{`hcl2 { vars = { v = "set" } }`, "hcl2 {}"},
		{`hcl2 { vars = { v = null } }`, "hcl2 {}"},
		{"hcl2 { allow_fs = true }", "hcl2 {}"},
		{`hcl2 { vars_wo = { v = "secret" } }`, "hcl2 {}"},
		{"hcl2 {}", `hcl2 { vars_wo = { v = "secret" } }`},
		{"hcl2 {}\ntimeouts { create = \"1m\" }", ""},
	}
	config := func(step int, region string) string {
		var text strings.Builder
		fmt.Fprintf(&text, "provider \"nomad\" {\naddress = %q\nregion = %q\n}\n", nomad.Address, region)
		add := func(name, arguments, value string) {
			fmt.Fprintf(&text, `
				resource "nomad_job" %[1]q {
				  %[2]s
				  jobspec = <<-EOT
				    variable "v" { default = "default" }
				    job %[1]q {
				      meta { v = %[3]s }
				      update { max_parallel = 0 }
				      group "g" {
				        task "t" { driver = "raw_exec" }
				      }
				    }
				  EOT
				}`, name, arguments, value)
		}
		for i, pair := range arguments {
			add(fmt.Sprintf("job%d", i), pair[step], "var.v")
		}
		// Refreshed last, these find the list there.
		const last = "depends_on = [nomad_job.job0, nomad_job.job1, nomad_job.job2, nomad_job.job3, nomad_job.job4]\n"
		add("files", last+"hcl2 { allow_fs = true }", fmt.Sprintf("file(%q)", side))
		add("secret-files", last+"hcl2 {\nallow_fs = true\nvars_wo = { v = \"secret\" }\n}", fmt.Sprintf("file(%q)", side))
		return text.String()
	}

	taken := &sync.Map{}
	acctest.RunSteps(t, func() tfprotov6.ProviderServer { return newBothWays(t, taken) }, resource.TestCase{
		Steps: []resource.TestStep{
			{Config: config(0, "")},
			{Config: config(1, ""), PreConfig: func() {
				acctest.Check(t, os.WriteFile(side, []byte("2"), 0o600))
				acctest.Check(t, nomad.Scale("job0", "g", 3))
				_, _, err := nomad.API.Jobs().Deregister("job1", false, nil)
				acctest.Check(t, err)
				for _, id := range []string{"job2", "job3", "job4", "job5", "job6", "job7"} {
					_, _, err = nomad.API.Jobs().Stable(id, 0, true, nil)
					acctest.Check(t, err)
				}
			}},
			{Config: config(1, "elsewhere"), PlanOnly: true, ExpectError: regexp.MustCompile("does not know the region")},
			{Config: strings.Replace(config(1, ""), nomad.Address, "http://nomad.invalid", 1), PlanOnly: true, ExpectNonEmptyPlan: true},
			{Config: config(1, "global")},
		},
	})
	wantTaken(t, taken, "nomad_job", "upgrade", "read", "blind read", "plan", "blind plan")
	wantTaken(t, taken, "nomad_job files", "read", "plan")
	wantTaken(t, taken, "nomad_job secret-files", "plan")
}

func TestAccUnchanged_ObjectIsAnsweredAsByTheFramework(t *testing.T) {
	typeNames := slices.Sorted(maps.Keys(listedKinds))
	p, taken := platformProject(t, typeNames...), &sync.Map{}
	p.Provider(`address = var.address`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))
	config := p.Read("givens.tf") + p.Read("node.tf") + p.Read("provider.tf") + p.Read("main.tf")
	// The second step omits what a proposed state then still shows.
	omitted := strings.NewReplacer(`description = "one"`, "", "\nname = \"one\"", "", `bound_issuer = ["one"]`, "", `job_id = "web"`, "",
		`parameters = { word = "one" }`, "")
	acctest.RunSteps(t, func() tfprotov6.ProviderServer { return newBothWays(t, taken) }, resource.TestCase{
		Steps: []resource.TestStep{{Config: config}, {Config: omitted.Replace(config)}},
	})
	for _, typeName := range typeNames {
		wantTaken(t, taken, typeName, "upgrade", "read", "plan")
	}
}
