package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const officialStates = "testdata/official/states"

// fromOfficial gives a project with the official provider's configuration and state, in which only source is edited.
// Nomad's own CLI makes the cluster match.
func fromOfficial(t *testing.T, name string) *project {
	t.Helper()
	p := projectOn(t, own{}.get(t), "")
	for _, file := range []string{"versions.tf", "provider.tf"} {
		p.remove(file)
	}
	for from, to := range map[string]string{"main.tf": "main.tf", "state.json": "terraform.tfstate"} {
		text, err := os.ReadFile(filepath.Join(officialStates, name, from))
		check(t, err)
		p.write(to, string(text))
	}
	p.edit(`"hashicorp/nomad"`, `"`+tfcli.Source+`"`)
	p.edit("http://127.0.0.1:14646", p.proxy.Address)

	// The CLI wants the provider that a state names installed, though it only asks for its schema. Ours stands in.
	var err error
	p.CLI, err = cli.Configured(p.Dir, tfcli.Overrides(filepath.Dir(cli.ConfigFile), tfcli.Source, "registry.terraform.io/hashicorp/nomad", "registry.opentofu.org/hashicorp/nomad"))
	check(t, err)

	switch name {
	case "namespace":
		p.write("spec.hcl", "name = \"mig-namespace\"\ndescription = \"migration fixture\"\nmeta { owner = \"platform\" }\n"+
			"capabilities {\nenabled_task_drivers = [\"raw_exec\"]\ndisabled_task_drivers = [\"docker\"]\n}\n")
		p.nomadCLI("namespace", "apply", "spec.hcl")
	case "node_pool":
		p.write("spec.hcl", "node_pool \"mig-pool\" {\ndescription = \"migration fixture\"\nmeta { tier = \"build\" }\n}\n")
		p.nomadCLI("node", "pool", "apply", "spec.hcl")
	case "scheduler_config":
		p.nomadCLI("operator", "scheduler", "set-config", "-scheduler-algorithm=spread", "-memory-oversubscription=true")
	case "variable":
		p.nomadCLI("var", "put", "mig/example", "user=app", "password=not-a-real-secret")
	default:
		p.registerFromState(name)
	}
	return p
}

func (p *project) registerFromState(name string) {
	p.t.Helper()
	p.id, p.namespace = p.attribute(this, "id"), p.attribute(this, "namespace")
	if p.namespace != "default" {
		p.createNamespace(p.namespace)
	}
	args, jobspec := []string{"job", "run", "-detach"}, p.attribute(this, "jobspec")
	switch name {
	case "json":
		args = append(args, "-json")
	case "hcl2_vars":
		args = append(args, "-var=n=1", "-var=greeting=hello")
	case "preserve_counts":
		jobspec = strings.Replace(jobspec, "count = 1", "count = 3", 1)
	}
	p.write("job.nomad", jobspec)
	p.nomadCLI(append(args, "job.nomad")...)
}

func TestAccSwitching_EveryOfficialStateOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	states, err := os.ReadDir(officialStates)
	check(t, err)
	for _, state := range states {
		t.Run(state.Name(), func(t *testing.T) {
			t.Parallel()
			p := fromOfficial(t, state.Name())
			original, config := p.read("terraform.tfstate"), p.read("main.tf")
			for way, prepare := range map[string]func(){
				"source": func() {},
				"replace-provider": func() {
					p.run("state", "replace-provider", "-auto-approve", "registry.terraform.io/hashicorp/nomad", tfcli.Source)
				},
				"moved": func() {
					moved := config
					for _, match := range regexp.MustCompile(`resource "(\w+)" "this"`).FindAllStringSubmatch(config, -1) {
						moved = strings.NewReplacer(match[0], `resource "`+match[1]+`" "ours"`, "["+match[1]+".this]", "["+match[1]+".ours]").Replace(moved)
						moved += fmt.Sprintf("moved {\nfrom = %[1]s.this\nto = %[1]s.ours\n}\n", match[1])
					}
					p.write("main.tf", moved)
				},
			} {
				t.Log(way)
				p.write("terraform.tfstate", original)
				p.write("main.tf", config)
				prepare()
				p.apply().has("0 added, 0 changed, 0 destroyed")
				p.planNothing()
				p.wantNoRequests("^(PUT|POST|DELETE)")
				newOutput(t, p.read("terraform.tfstate")).has(tfcli.Source).lacks("hashicorp/nomad")
			}
		})
	}
}

func TestAccSwitching_FirstDeployKeepsCountsAndFindsDrift(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "preserve_counts")
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply()
	p.wantCounts("g=3")
	p.wantMeta("rev", "2")
	p.stop()
	p.plan().repairs("job: stopped")
}

func TestAccSwitching_NeedsNoCluster(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "preserve_counts")
	p.proxy.Down()
	saved := p.plan()
	check(t, p.proxy.Up())
	saved.apply()
	p.wantNoRequests("^(PUT|DELETE)")
	p.planNothing()
}

// Releases before 2.5.0 stored arguments that later ones lack, and lacked most of today's attributes.
func TestAccSwitching_StateAndArgumentsOfAnOlderRelease(t *testing.T) {
	t.Parallel()
	p := fromOfficial(t, "hcl2_vars")
	state := p.read("terraform.tfstate")
	for _, name := range []string{"preserve_counts", "preserve_resources", "rerun_if_dead", "stable", "priority", "all_at_once", "parent_id"} {
		state = regexp.MustCompile(`"`+name+`": [^,]*,`).ReplaceAllString(state, "")
	}
	state = strings.Replace(state, `"allow_fs": false,`, `"allow_fs": false, "enabled": true,`, 1)
	state = strings.Replace(state, `"detach": true,`, `"detach": true, "hcl1": false, "consul_token": "for-consul", "vault_token": null,`, 1)
	p.write("terraform.tfstate", state)
	p.withArguments(`consul_token = lower("FOR-CONSUL")`)
	p.edit(`provider "nomad" {`, `provider "nomad" {`+"\n"+`vault_token = lower("FOR-VAULT")`)
	p.planNothing().has("eprecated")
	p.edit("hcl2 {", "hcl2 {\nenabled = true")
	p.planNothing()

	bodies := p.recordBodies(registers)
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply().lacks("for-consul", "for-vault")
	var sent struct {
		Job struct{ ConsulToken, VaultToken string }
	}
	check(t, json.Unmarshal([]byte(<-bodies), &sent))
	equal(t, "the tokens sent", sent.Job.ConsulToken+" "+sent.Job.VaultToken, "for-consul for-vault")
}
