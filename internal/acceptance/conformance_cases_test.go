package acceptance

import (
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

// A conformanceCase describes one resource type to the tests that every type has to pass.
type conformanceCase struct {
	// arguments are the body of the resource. An update turns their "one" into "two".
	arguments string
	importID  func(*acctest.Project) string
	// writeOnly has old and new texts in turn, which give the arguments write-only ones. An older Nomad than writeOnlySince does without.
	writeOnly      []string
	writeOnlySince string
	// notImported are the attributes that Nomad cannot tell an import.
	notImported []string
	// holdsSecret means that one of them is an argument, so that an import plans to write it.
	holdsSecret bool

	// importPlansUpdate means the same of an argument that is no secret.
	importPlansUpdate bool
	// madeElsewhere means that a create only finds the thing, so that there is none to refuse.
	madeElsewhere bool
	// live gives the word of each such thing that Nomad has, and write sets it behind Terraform's back.
	// Both are nil for a type that stands for nothing in Nomad.
	live  func(*acctest.Project) []string
	write func(p *acctest.Project, word string)
	// object means that the type is on the generic resource, and builtIn that Nomad has one from the start.
	object, builtIn bool
	// assigned means that Nomad chooses the ID, and nameless that nothing else names the object.
	assigned, nameless bool
	// holdsData means that its destroy deletes a disk.
	holdsData bool
	// olderName means that the type is a deprecated name of another, with the same store and hooks.
	olderName bool

	habitat
}

// A habitat is what a type needs of a cluster.
type habitat struct {
	// family names the types that share this habitat, and do not see each other's objects. It is empty for a type that stays alone.
	family string
	// agent is the kind of cluster, and prepare makes there what the resources refer to.
	agent   acctest.Own
	prepare func(*acctest.Project)
}

var plainServer = habitat{family: "plain objects", prepare: serveEnterprise}

func (c conformanceCase) config(typeName, name string) string {
	return fmt.Sprintf("resource %q %q {\n%s\n}\n", typeName, name, c.arguments)
}

func (c conformanceCase) asOlderName() conformanceCase {
	c.olderName = true
	return c
}

func fixedID(id string) func(*acctest.Project) string {
	return func(*acctest.Project) string { return id }
}

var conformanceCases = map[string]conformanceCase{
	"nomad_acl_auth_method":  authMethodCase,
	"nomad_acl_binding_rule": bindingRuleCase,
	"nomad_acl_bootstrap":    bootstrapCase,
	"nomad_acl_policy":       policyCase,
	"nomad_acl_role":         roleCase,
	"nomad_acl_token":        tokenCase,

	"nomad_csi_volume":                       csiCase("created", true, ""),
	"nomad_csi_volume_registration":          csiCase("registered", true, "disk"),
	"nomad_external_volume":                  csiCase("older-created", false, "").asOlderName(),
	"nomad_volume":                           csiCase("older-registered", false, "older-disk").asOlderName(),
	"nomad_dynamic_host_volume":              hostCase("created", `plugin_id = "mkdir"`),
	"nomad_dynamic_host_volume_registration": hostCase("registered", `host_path = "/tmp"`),
	"nomad_quota_specification":              quotaCase,
	"nomad_sentinel_policy":                  sentinelCase,

	"nomad_endpoint": {
		arguments: `triggers = { word = "one" }`, importID: func(p *acctest.Project) string { return p.Proxy.Address },
		notImported: []string{"triggers"},
	},
	"nomad_job": {
		arguments: `
			jobspec = <<-EOT
			  job "subject" {
			    meta { word = "one" }
			    group "g" {
			      ${local.no_deployment}
			      ${local.task}
			    }
			  }
			EOT`,
		importID: fixedID("subject@default"),
		writeOnly: []string{
			"jobspec =", "hcl2 { vars_wo = { secret = \"hush\" } }\njobspec =", `job "subject"`, "variable \"secret\" {}\njob \"subject\"",
		},
		live: func(p *acctest.Project) []string {
			live, err := p.Nomad.Job("", "subject")
			acctest.Check(p.T, err)
			if live == nil || *live.Stop {
				return nil
			}
			return []string{live.Meta["word"]}
		},
		write: func(p *acctest.Project, word string) {
			p.ID = "subject"
			p.Tamper(func(j *api.Job) { j.Meta["word"] = word })
		},
	},
	"nomad_namespace": {
		habitat: plainServer, object: true, importID: fixedID("subject"),
		arguments: `
			name        = "subject"
			description = "one"
			meta        = { owner = "us" }
			capabilities { enabled_task_drivers = ["raw_exec"] }`,
		live: func(p *acctest.Project) (words []string) {
			for _, namespace := range acctest.Answer(p.Nomad.API.Namespaces().List(nil))(p.T) {
				if namespace.Name != api.DefaultNamespace {
					words = append(words, namespace.Description)
				}
			}
			return words
		},
		write: func(p *acctest.Project, word string) {
			p.NomadCLI("namespace", "apply", "-description="+word, "subject")
		},
	},
	"nomad_node": {
		habitat: habitat{agent: acctest.Own{Client: true, SameNode: true, Name: "subject"}}, importID: fixedID("subject"),
		notImported: []string{"machine", "meta"}, importPlansUpdate: true, madeElsewhere: true,
		arguments: `
			name    = "subject"
			machine = "the only"
			meta    = { word = "one" }`,
		live: func(p *acctest.Project) []string {
			return strings.Fields(acctest.Answer(p.Nomad.API.Nodes().Info(p.Nomad.NodeID, nil))(p.T).Meta["word"])
		},
		write: func(p *acctest.Project, word string) { p.SetNodeMeta(p.Nomad.NodeID, "word", word) },
	},
	"nomad_node_group": {
		habitat: habitat{agent: acctest.Own{Client: true, SameNode: true}}, importID: fixedID(`Datacenter == "dc1"`),
		notImported: []string{"min_ready"},
		arguments: `
			filter    = "Datacenter == \"dc1\""
			min_ready = "one" == lower("TWO") ? 0 : 1`,
	},
	"nomad_node_pool": {
		habitat: plainServer, object: true, importID: fixedID("subject"),
		arguments: `
			name        = "subject"
			description = "one"`,
		live: func(p *acctest.Project) (words []string) {
			pools, _, err := p.Nomad.API.NodePools().PrefixList("subject", nil)
			acctest.Check(p.T, err)
			for _, pool := range pools {
				words = append(words, pool.Description)
			}
			return words
		},
		write: func(p *acctest.Project, word string) {
			_, err := p.Nomad.API.NodePools().Register(&api.NodePool{Name: "subject", Description: word}, nil)
			acctest.Check(p.T, err)
		},
	},
	"nomad_scheduler_config": {
		habitat: plainServer, object: true, builtIn: true, importID: fixedID("nomad-scheduler-configuration-global"),
		notImported: []string{"preemption_config"},
		arguments: `
			scheduler_algorithm             = "spread"
			memory_oversubscription_enabled = "one" == lower("TWO")`,
		live: func(p *acctest.Project) []string {
			answer, _, err := p.Nomad.API.Operator().SchedulerGetConfiguration(nil)
			acctest.Check(p.T, err)
			config := answer.SchedulerConfig
			switch spread := config.SchedulerAlgorithm == api.SchedulerAlgorithmSpread; {
			case config.CreateIndex == config.ModifyIndex:
				return nil
			case !spread:
				return []string{outside}
			case config.MemoryOversubscriptionEnabled:
				return []string{"two"}
			}
			return []string{"one"}
		},
		write: func(p *acctest.Project, _ string) {
			p.NomadCLI("operator", "scheduler", "set-config", "-scheduler-algorithm=binpack")
		},
	},
	"nomad_variable": {
		habitat: plainServer, object: true, importID: fixedID("subject@default"),
		arguments: `
			path  = "subject"
			items = { word = "one" }`,
		writeOnly: []string{`items = { word = "one" }`, `items_wo = jsonencode({ word = "one" })`},
		live: func(p *acctest.Project) (words []string) {
			listed, _, err := p.Nomad.API.Variables().List(nil)
			acctest.Check(p.T, err)
			for _, stub := range listed {
				words = append(words, acctest.Answer(p.Nomad.API.Variables().Read(stub.Path, nil))(p.T).Items["word"])
			}
			return words
		},
		write: func(p *acctest.Project, word string) { p.NomadCLI("var", "put", "-force", "subject", "word="+word) },
	},
}
