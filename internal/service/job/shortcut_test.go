package job_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"
	framework "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/provider"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// bothWays asks the framework whenever the shortcut has answered by itself, and compares.
type bothWays struct {
	acctest.Twins
	shortcut job.Shortcut
	t        *testing.T
	taken    *sync.Map
}

func newBothWays(t *testing.T, taken *sync.Map) bothWays {
	t.Helper()
	// The server's first field is the shortcut, and it has the framework behind it.
	short, _ := reflect.ValueOf(provider.NewServer("test")).Field(0).Interface().(job.Shortcut)
	long, _ := reflect.ValueOf(provider.NewServer("test")).Field(0).Interface().(job.Shortcut)
	return bothWays{acctest.Twins{ProviderServer: long.ProviderServer, Twin: short}, short, t, taken}
}

func (b bothWays) alone() job.Shortcut {
	return job.Shortcut{ProviderServer: acctest.DeadEnd{}, Session: b.shortcut.Session}
}

func privateKeys(private []byte) (keys map[string][]byte) {
	keys = session.SplitPrivate(private)
	for key, value := range keys {
		keys[key], _ = record.Unpack(value) // What is damaged differs.
	}
	return keys
}

var randomID = regexp.MustCompile(`"id":"\w+"`)

func isBlind(private []byte) bool { return privateKeys(private)[session.BlindKey] != nil }

func (b bothWays) compare(call string, short, long *tfprotov6.DynamicValue, shortPrivate, longPrivate []byte, diagnostics []*tfprotov6.Diagnostic) {
	b.taken.Store(call, true)
	var schema framework.SchemaResponse
	job.Resource().Schema(b.t.Context(), framework.SchemaRequest{}, &schema)
	typ := schema.Schema.Type().TerraformType(b.t.Context())
	ours, err := short.Unmarshal(typ)
	if err != nil || long == nil || len(diagnostics) > 0 {
		b.t.Errorf("%s: error %v; the long way says %+v", call, err, diagnostics)
		return
	}
	if id, _ := tfvalue.ValueAt(ours, tftypes.NewAttributePath().WithAttributeName("id")); strings.Contains(id.String(), "files") {
		b.taken.Store(call+" "+id.String(), true)
	}
	theirs, _ := long.Unmarshal(typ)
	ourKeys, theirKeys := privateKeys(shortPrivate), privateKeys(longPrivate)
	if call == "plan of a create" {
		ourKeys["owner"], theirKeys["owner"] = randomID.ReplaceAll(ourKeys["owner"], nil), randomID.ReplaceAll(theirKeys["owner"], nil)
	}
	if differences, _ := ours.Diff(theirs); len(differences) > 0 || !reflect.DeepEqual(ourKeys, theirKeys) {
		b.t.Errorf("%s differs from the long way: %v; private %s and %s", call, differences, ourKeys, theirKeys)
	}
}

func (b bothWays) compareIdentities(call string, short, long *tfprotov6.ResourceIdentityData) {
	var schema framework.IdentitySchemaResponse
	withIdentity, _ := job.Resource().(framework.ResourceWithIdentity)
	withIdentity.IdentitySchema(b.t.Context(), framework.IdentitySchemaRequest{}, &schema)
	decode := func(identity *tfprotov6.ResourceIdentityData) string {
		typ := schema.IdentitySchema.Type().TerraformType(b.t.Context())
		if identity == nil {
			return tftypes.NewValue(typ, nil).String()
		}
		return fmt.Sprint(identity.IdentityData.Unmarshal(typ))
	}
	if ours, theirs := decode(short), decode(long); strings.TrimSuffix(ours, " <nil>") != strings.TrimSuffix(theirs, " <nil>") {
		b.t.Errorf("%s gives the identity %s, and the long way %s", call, ours, theirs)
	}
}

func (b bothWays) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	short, _ := b.alone().UpgradeResourceState(ctx, req)
	long, err := b.ProviderServer.UpgradeResourceState(ctx, req)
	if short != nil {
		b.compare("upgrade", short.UpgradedState, long.UpgradedState, nil, nil, long.Diagnostics)
	}
	return long, err
}

// ReadResource marks the record as stale, so that the framework reads the job itself and not the list.
func (b bothWays) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	short, _ := b.alone().ReadResource(ctx, req)
	stale := *req
	if short == nil {
		// The long way is what finds an outage, and what makes a list worth its while.
		if _, err := b.Twin.ReadResource(ctx, req); err != nil {
			return nil, err
		}
	} else {
		keys := privateKeys(req.Private)
		var remembered deploy.Record
		if err := json.Unmarshal(privateKeys(req.Private)["job"], &remembered); err != nil {
			return nil, err
		}
		remembered.Stale = remembered.Stale || !isBlind(short.Private)
		keys["job"], _ = json.Marshal(remembered)
		stale.Private, _ = json.Marshal(keys)
	}
	long, err := b.ProviderServer.ReadResource(ctx, &stale)
	if short != nil {
		b.compare(fmt.Sprint("read, blind: ", isBlind(short.Private)), short.NewState, long.NewState, short.Private, long.Private, long.Diagnostics)
		b.compareIdentities("read", short.NewIdentity, long.NewIdentity)
	}
	return long, err
}

func (b bothWays) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	short, _ := b.alone().PlanResourceChange(ctx, req)
	blind := isBlind(req.PriorPrivate)
	long, err := b.ProviderServer.PlanResourceChange(ctx, req)
	if short != nil {
		call := fmt.Sprint("plan, blind: ", blind)
		if isNew, _ := req.PriorState.IsNull(); isNew {
			call = "plan of a create"
		} else if goes, _ := req.Config.IsNull(); goes {
			call = "plan of a destroy"
		}
		if !reflect.DeepEqual(short.Diagnostics, long.Diagnostics) {
			b.t.Errorf("%s says %+v, and the long way %+v", call, short.Diagnostics, long.Diagnostics)
		}
		b.compare(call, short.PlannedState, long.PlannedState, short.PlannedPrivate, long.PlannedPrivate, nil)
		b.compareIdentities("plan", short.PlannedIdentity, long.PlannedIdentity)
	}
	return long, err
}

func TestAccShortcut_AnswersAsTheLongWayDoes(t *testing.T) {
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
	for _, call := range []string{
		"upgrade", "read, blind: false", "read, blind: true", "plan, blind: false", "plan, blind: true", "plan of a create", "plan of a destroy",
		`read, blind: false tftypes.String<"files">`, `plan, blind: false tftypes.String<"files">`, `plan, blind: false tftypes.String<"secret-files">`,
	} {
		if _, ok := taken.Load(call); !ok {
			t.Errorf("the shortcut never answered %q", call)
		}
	}
}

func TestAccShortcut_ValidatesEachShapeOfJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	// Only a configured provider sees these values, and only after a job that is valid.
	for arguments, want := range map[[2]string]string{
		{`on_healthy_canaries = each.value`, `["wait", "never"]`}:                                     "Invalid Attribute Value Match",
		{`timeouts { create = each.value }`, `["1m", "1y"]`}:                                          "Invalid Attribute Value Time Duration",
		{"show_values = true\nhcl2 { vars_wo = each.value }", `[tomap({}), tomap({ v = "secret" })]`}: "Conflicting arguments",
	} {
		var config string
		for i, after := range []string{"", "depends_on = [nomad_job.job0]"} {
			config += fmt.Sprintf("resource \"nomad_job\" \"job%d\" {\nfor_each = { only = %s[%[1]d] }\njobspec = %[3]q\n%s\n%s\n}\n",
				i, arguments[1], "job \"shape\" {\ngroup \"g\" {\ntask \"t\" { driver = \"raw_exec\" }\n}\n}", arguments[0], after)
		}
		p.Write("main.tf", config)
		p.Fail("plan").Has(want + ` with nomad_job.job1["only"]`)
	}
}

func TestAccShortcut_ApplyHasEachJobParsedOnce(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob).WithActions()
	for _, rev := range []string{"1", "2"} {
		p.Edit(`rev = "1"`, fmt.Sprintf("rev = %q", rev))
		saved := p.Plan()
		p.Proxy.Requests()
		saved.Apply()
		acctest.Equal(t, "parses", len(p.Requests("/v1/jobs/parse")), 1)
		p.WantMeta("rev", rev)
	}
}
