package acceptance

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const officialStates = "testdata/official/states"

// officialProject has the official provider's configuration and state, in which only source is edited.
func officialProject(t *testing.T, agent acctest.AgentSource, folder string) *acctest.Project {
	t.Helper()
	return officialProjectOn(t, agent.Get(t), folder)
}

func officialProjectOn(t *testing.T, agent *devnomad.Agent, folder string) *acctest.Project {
	t.Helper()
	p := acctest.ProjectOn(t, agent, "")
	for _, file := range []string{"versions.tf", "provider.tf"} {
		p.Remove(file)
	}
	for from, to := range map[string]string{"main.tf": "main.tf", "state.json": "terraform.tfstate"} {
		text, err := os.ReadFile(filepath.Join(folder, from))
		acctest.Check(t, err)
		p.Write(to, string(text))
	}
	p.Edit(`"hashicorp/nomad"`, `"`+tfcli.Source+`"`)
	p.Edit("http://127.0.0.1:14646", p.Proxy.Address)

	// The CLI wants the provider that a state names installed, though it only asks for its schema. Ours stands in.
	var err error
	p.CLI, err = acctest.CLI(t).Configured(p.Dir,
		tfcli.Overrides(filepath.Dir(acctest.CLI(t).ConfigFile), tfcli.Source, "registry.terraform.io/hashicorp/nomad",
			"registry.opentofu.org/hashicorp/nomad"))
	acctest.Check(t, err)
	return p
}

// fromOfficial has Nomad's own CLI make the cluster match.
func fromOfficial(t *testing.T, name string) *acctest.Project {
	t.Helper()
	p := officialProject(t, acctest.Own{}, filepath.Join(officialStates, name))
	switch name {
	case "namespace":
		p.Write("spec.hcl", "name = \"mig-namespace\"\ndescription = \"migration fixture\"\nmeta { owner = \"platform\" }\n"+
			"capabilities {\nenabled_task_drivers = [\"raw_exec\"]\ndisabled_task_drivers = [\"docker\"]\n}\n")
		p.NomadCLI("namespace", "apply", "spec.hcl")
	case "node_pool":
		p.Write("spec.hcl", "node_pool \"mig-pool\" {\ndescription = \"migration fixture\"\nmeta { tier = \"build\" }\n}\n")
		p.NomadCLI("node", "pool", "apply", "spec.hcl")
	case "scheduler_config":
		p.NomadCLI("operator", "scheduler", "set-config", "-scheduler-algorithm=spread", "-memory-oversubscription=true")
	case "variable":
		p.NomadCLI("var", "put", "mig/example", "user=app", "password=not-a-real-secret")
	default:
		registerFromState(p, name)
	}
	return p
}

func registerFromState(p *acctest.Project, name string) {
	p.T.Helper()
	p.ID, p.Namespace = p.Attribute(acctest.ThisJob, "id"), p.Attribute(acctest.ThisJob, "namespace")
	if p.Namespace != "default" {
		p.CreateNamespace(p.Namespace)
	}
	args, jobspec := []string{"job", "run", "-detach"}, p.Attribute(acctest.ThisJob, "jobspec")
	switch name {
	case "json":
		args = append(args, "-json")
	case "hcl2_vars":
		args = append(args, "-var=n=1", "-var=greeting=hello")
	case "preserve_counts":
		jobspec = strings.Replace(jobspec, "count = 1", "count = 3", 1)
	}
	p.Write("job.nomad", jobspec)
	p.NomadCLI(append(args, "job.nomad")...)
}

func TestAccSwitching_EveryOfficialStateOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	for _, state := range statesIn(t, officialStates, "hcl2_vars", "variable") {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			opensInEveryWay(fromOfficial(t, state))
		})
	}
}

func statesIn(t *testing.T, dir string, representatives ...string) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(dir), "*")
	acctest.Check(t, err)
	return acctest.Matrix(t, names, representatives...)
}

func opensInEveryWay(p *acctest.Project) {
	p.T.Helper()
	p.Proxy.Requests()
	original, config := p.Read("terraform.tfstate"), p.Read("main.tf")
	for way, prepare := range map[string]func(){
		"source": func() {},
		"replace-provider": func() {
			p.Run("state", "replace-provider", "-auto-approve", "registry.terraform.io/hashicorp/nomad", tfcli.Source)
		},
		"moved": func() {
			moved := config
			for _, match := range regexp.MustCompile(`resource "(\w+)" "this"`).FindAllStringSubmatch(config, -1) {
				moved = strings.NewReplacer(match[0], `resource "`+match[1]+`" "ours"`, "["+match[1]+".this]", "["+match[1]+".ours]",
					"= "+match[1]+".this.", "= "+match[1]+".ours.").Replace(moved)
				moved += fmt.Sprintf("moved {\nfrom = %[1]s.this\nto = %[1]s.ours\n}\n", match[1])
			}
			p.Write("main.tf", moved)
		},
	} {
		p.T.Log(way)
		p.Write("terraform.tfstate", original)
		p.Write("main.tf", config)
		prepare()
		if way == "source" {
			p.Plan("-refresh=false").ChangesNoValue()
		}
		p.Apply().Has("0 added, 0 changed, 0 destroyed")
		// That way ends in the same state as the edit of the source.
		if way != "replace-provider" {
			p.PlanNothing()
		}
		p.WantNoRequests("^(PUT|POST|DELETE)")
		acctest.NewOutput(p.T, p.Read("terraform.tfstate")).Has(tfcli.Source).Lacks("hashicorp/nomad")
	}
}

func TestAccSwitching_FirstDeployKeepsCountsAndFindsDrift(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "preserve_counts")
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	p.WantCounts("g=3")
	p.WantMeta("rev", "2")
	p.Stop()
	p.Plan().Repairs("job: stopped")
}

func TestAccSwitching_TheGuidesCommandFindsModulesWithoutTheSource(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	var calls string
	for folder, config := range map[string]string{
		"done": tfcli.RequiredProviders + `resource "nomad_job" "a" {}`, "to do": `module "inner" { source = "../inner" }`,
		"unrelated": `resource "aws_vpc" "nomad" {}`, "pinned": "terraform {\nrequired_providers {\nn = { source = \"hashicorp/nomad\" }\n}\n}",
	} {
		p.Write("shared/"+folder+"/main.tf", config)
		calls += fmt.Sprintf("module %q { source = %q }\n", strings.ReplaceAll(folder, " ", "_"), "../shared/"+folder)
	}
	p.Write("shared/inner/main.tf.json", `{"data": {"nomad_nodes": {"a": {}}}}`)
	p.Write("root/main.tf", calls+`provider "nomad" {}`)
	p.Write("root/unused/main.tf", `data "nomad_nodes" "a" {}`)

	script := regexp.MustCompile(`(?s)terraform get.*?done`).FindString(textOf(t, filepath.Join(docsDir, "guides", "switching.md")))
	command := exec.Command("sh", "-c", strings.Replace(script, "terraform", p.Binary, 1))
	command.Dir, command.Env = filepath.Join(p.Dir, "root"), tools.Environment("LC_ALL=C")
	found, err := tools.Run(command)
	acctest.Check(t, err)
	acctest.Equal(t, "the folders", found, ".\n../shared/inner\n../shared/pinned\n")
}

// The variable n stands for a script that looks up the count.
func TestAccSwitching_CountStaysOnceItsLookupIsRemoved(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "hcl2_vars")
	p.Tamper(func(j *api.Job) { j.TaskGroups[0].Count = new(3) })
	p.Edit(`n = "1", `, "")
	p.Edit(`variable "n" { type = number }`, "")
	p.Edit("count = var.n", "")
	p.WithArguments("preserve_counts = true")
	p.Edit(`"hello"`, `"goodbye"`)
	p.Apply()
	p.WantCounts("g=3")
}

func TestAccSwitching_IgnoreChangesKeepsWorking(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "hcl2_vars")
	p.WithArguments("lifecycle { ignore_changes = [jobspec] }")
	p.Apply().Has("0 added, 0 changed, 0 destroyed")
	p.Tamper(func(j *api.Job) { j.Priority = new(60) })
	p.PlanNothing()
}

func TestAccSwitching_NeedsNoCluster(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "preserve_counts")
	saved := p.PlanDuringOutage()
	saved.Apply()
	p.WantNoRequests("^(PUT|DELETE)")
	p.PlanNothing()
}

// Releases before 2.5.0 stored arguments that later ones lack, and lacked most of today's attributes.
func TestAccSwitching_StateAndArgumentsOfAnOlderRelease(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "hcl2_vars")
	state := p.Read("terraform.tfstate")
	for _, name := range []string{
		"preserve_counts", "preserve_resources", "rerun_if_dead", "stable", "priority", "all_at_once", "parent_id",
	} {
		state = regexp.MustCompile(`"`+name+`": [^,]*,`).ReplaceAllString(state, "")
	}
	state = strings.Replace(state, `"allow_fs": false,`, `"allow_fs": false, "enabled": true,`, 1)
	state = strings.Replace(state, `"detach": true,`, `"detach": true, "hcl1": false, "consul_token": "for-consul", "vault_token": null,`,
		1)
	p.Write("terraform.tfstate", state)
	p.WithArguments(`consul_token = lower("FOR-CONSUL")`)
	p.Edit(`provider "nomad" {`, `provider "nomad" {`+"\n"+`vault_token = lower("FOR-VAULT")`)
	p.PlanNothing().Has("eprecated")

	bodies := p.RecordBodies(acctest.Registers)
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Lacks("for-consul", "for-vault")
	var sent struct {
		Job struct{ ConsulToken, VaultToken string }
	}
	acctest.Check(t, json.Unmarshal([]byte(<-bodies), &sent))
	acctest.Equal(t, "the tokens sent", sent.Job.ConsulToken+" "+sent.Job.VaultToken, "for-consul for-vault")
}

func TestAccSwitching_EmptyCollectionThatWasStoredAsNullPlansNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ config, argument string }{
		"namespace": {"resource \"nomad_namespace\" \"this\" {\nname = \"a\"\nmeta = {}\n}", "meta"},
		"token":     {"resource \"nomad_acl_token\" \"this\" {\ntype = \"management\"\npolicies = []\n}", "policies"},
		"job":       {strings.Replace(acctest.PlainJob, "jobspec =", "hcl2 { vars = {} }\njobspec =", 1), "vars"},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewSecuredProject(t, c.config)
			p.Apply()
			// The official provider has none of these.
			ours := regexp.MustCompile(`"(modify_index": \d+|drift": \[\]|private": "[^"]*"),?`)
			state := ours.ReplaceAllString(p.Read("terraform.tfstate"), "")
			state = regexp.MustCompile(`,(\s*\})`).ReplaceAllString(state, "$1")
			nulled := regexp.MustCompile(`"`+c.argument+`": (\{\}|\[\])`).ReplaceAllString(state, `"`+c.argument+`": null`)
			acctest.Equal(t, "the state has the argument", nulled != state, true)
			p.Write("terraform.tfstate", nulled)
			p.Plan("-refresh=false").ChangesNoValue()
			p.PlanNothing()
			p.Write("main.tf", regexp.MustCompile(c.argument+` = (\{\}|\[\])`).ReplaceAllString(c.config, ""))
			p.PlanNothing()
		})
	}
}

func TestAccSwitching_ScaledCountStaysWithoutAnyOption(t *testing.T) {
	t.Parallel()
	p := acctest.ProjectOn(t, acctest.Server.Get(t), acctest.ScaledJob)
	p.Edit("preserve_counts = true", "")
	p.Apply()
	p.Scale("g", 7)
	// Every earlier state has false where the argument is omitted, and the official provider's has no record.
	state := regexp.MustCompile(`,\s*"private": "[^"]*"`).ReplaceAllString(p.Read("terraform.tfstate"), "")
	state = strings.Replace(state, `"preserve_counts": null`, `"preserve_counts": false`, 1)
	for _, edit := range [][3]string{{`rev = "1"`, `rev = "2"`, "g=7"}, {"count = 2", "count = 3", "g=3"}} {
		p.Write("terraform.tfstate", state)
		if edit[2] == "g=7" {
			p.PlanNothing()
		}
		p.Edit(edit[0], edit[1])
		p.Apply()
		p.WantCounts(edit[2])
	}
}
