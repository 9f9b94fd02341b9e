package acceptance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/manual"
)

// tokenWith has what the reference asks for, and no more.
func tokenWith(p *acctest.Project, access manual.Access, namespace, name string) string {
	p.T.Helper()
	switch {
	case access.IsPolicy():
		return p.Token(access.For(namespace, name))
	case access == manual.Management:
		return devnomad.RootToken
	case access == manual.AnyToken:
		return p.Token(`agent { policy = "deny" }`)
	}
	return ""
}

// Nomad's lists leave out what a token may not see, so each result is compared with that of a management token.
func TestAccPermissions_ThoseInTheReferenceAreEnough(t *testing.T) {
	full := fullCluster(t)
	full.Apply()
	project := func(t *testing.T, config string) *acctest.Project {
		t.Helper()
		p := acctest.ProjectOn(t, full.Nomad, config)
		p.UseToken(devnomad.RootToken)
		return p
	}

	t.Run("data sources", func(t *testing.T) {
		arguments := maps.Clone(lookupArguments)
		maps.Copy(arguments, map[string]string{
			"nomad_job": `job_id = "web"`, "nomad_job_count": `job_id = "web"`, "nomad_service": `service_name = "web"`,
			"nomad_namespace": `name = "shop"`, "nomad_node_pool": `name = "batch"`, "nomad_plugin": `plugin_id = "memory"`,
			"nomad_variable":            "path = \"shop/settings\"\nnamespace = \"shop\"",
			"nomad_node":                fmt.Sprintf("node_id = %q", full.Nomad.NodeID),
			"nomad_dynamic_host_volume": fmt.Sprintf("id = %q", full.Attribute("nomad_dynamic_host_volume.bare", "id")),
			"nomad_scaling_policy":      fmt.Sprintf("id = %q", full.Attribute("data.nomad_scaling_policy.full", "id")),
		})
		p := project(t, "")
		for name, page := range manual.Pages[manual.DataSources] {
			p.Write(name+".tf", fmt.Sprintf(`provider "nomad" {
				  alias           = %[1]q
				  address         = var.address
				  secret_id       = %[2]q
				  ignore_env_vars = { NOMAD_TOKEN = true }
				}
				data %[1]q "least" {
				  provider = nomad.%[1]s
				  %[3]s
				}
				data %[1]q "most" {
				  %[3]s
				}`, name, tokenWith(p, page.Use, "*", "*"), arguments[name]))
		}
		p.Apply()
		state := p.State()
		for name := range manual.Pages[manual.DataSources] {
			least, most := state["data."+name+".least"].Attributes, state["data."+name+".most"].Attributes
			acctest.Equal(t, name+" was read", len(least) > 0, true)
			acctest.Equal(t, name, fmt.Sprintf("%s", least), fmt.Sprintf("%s", most))
		}
	})

	t.Run("lists", func(t *testing.T) {
		p := project(t, "").WithActions()
		for name, page := range manual.Pages[manual.Lists] {
			if !page.Use.IsPolicy() {
				continue
			}
			example, err := os.ReadFile(filepath.Join(examplesDir, manual.Lists, name, "list-resource.tfquery.hcl"))
			acctest.Check(t, err)
			p.Write("all.tfquery.hcl", string(example))
			generated := func(token string) string {
				p.UseToken(token)
				p.Run("query", "-generate-config-out=found.txt")
				if !p.Exists("found.txt") {
					return ""
				}
				defer p.Remove("found.txt")
				return p.Read("found.txt")
			}
			acctest.Equal(t, name, generated(tokenWith(p, page.Use, "*", "*")), generated(devnomad.RootToken))
		}
	})

	t.Run("actions", func(t *testing.T) {
		p := project(t, "").WithActions()
		for id, j := range map[string]*api.Job{
			"dispatch":     {ParameterizedJob: &api.ParameterizedJobConfig{}},
			"run_periodic": {Periodic: &api.PeriodicConfig{Spec: new("0 3 1 1 *")}},
		} {
			task := api.NewTask("t", "raw_exec").SetConfig("command", "/bin/true").Require(&api.Resources{CPU: new(1), MemoryMB: new(10)})
			j.ID, j.Type = &id, new(api.JobTypeBatch)
			acctest.Answer(p.Nomad.API.Jobs().Register(j.AddTaskGroup(api.NewTaskGroup("g", 1).AddTask(task)), nil))(t)
		}
		for name, page := range manual.Pages[manual.Actions] {
			verb, isOfJob := strings.CutPrefix(name, "nomad_job_")
			if !isOfJob {
				continue // A drain would empty this cluster, so the tests of nodes try its policy.
			}
			job := "web"
			if verb == "dispatch" || verb == "run_periodic" {
				job = verb
			}
			p.UseToken(tokenWith(p, page.Use, "default", ""))
			p.Run(p.Action(verb, fmt.Sprintf("job_id = %q", job))...).Has("1 invoked")
		}
	})

	t.Run("nomad_endpoint", func(t *testing.T) {
		p := project(t, `resource "nomad_endpoint" "ready" {}`)
		p.UseToken(tokenWith(p, manual.Pages[manual.Resources]["nomad_endpoint"].Use, "", ""))
		p.Apply()
		p.PlanNothing()
	})
}
