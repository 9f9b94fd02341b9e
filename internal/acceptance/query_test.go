package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	itemValue    = "value-of-an-item"
	clientSecret = "secret-of-a-client"
)

var teams = []string{"default", "team-0", "team-1"}

// runJob takes the lines of the job and of its group.
func runJob(p *acctest.Project, namespace, id, head, group string) {
	p.T.Helper()
	p.Write("job.nomad", fmt.Sprintf(`variable "note" {}
		job %q {
		  meta { note = "${var.note} $${not_a_variable}" }
		  %s
		  group "g" {
		    %s
		    task "t" {
		      driver = "raw_exec"
		      config {
		        command = "/bin/sleep"
		        args    = ["3600"]
		      }
		      resources {
		        cpu    = 1
		        memory = 10
		      }
		    }
		  }
		}`, id, head, group))
	p.NomadCLI("job", "run", "-detach", "-namespace="+namespace, `-var=note=say "${hi}"`, "job.nomad")
}

func makeJobs(p *acctest.Project) {
	p.T.Helper()
	for i := range 12 {
		namespace := teams[i%len(teams)]
		runJob(p, namespace, fmt.Sprint("service-", i), "", fmt.Sprintf("count = %d\nupdate { max_parallel = 0 }", 1-min(i/3, 1)))
		runJob(p, namespace, fmt.Sprint("periodic-", i), "type = \"batch\"\nperiodic { cron = \"0 3 1 1 *\" }", "count = 0")
		runJob(p, namespace, fmt.Sprint("parameterized-", i), "type = \"batch\"\nparameterized {}", "count = 0")
	}
	// These have no source that still gives them.
	for i := range 3 {
		p.ID = fmt.Sprint("edited-", i)
		runJob(p, "default", p.ID, "", "update { max_parallel = 0 }\nservice {\nname = \"s\"\nprovider = \"nomad\"\n}")
		p.Tamper(func(j *api.Job) { j.Priority = new(60) })
	}
	p.NomadCLI("job", "scale", "-detach", "service-0", "2")

	p.NomadCLI("job", "periodic", "force", "-detach", "periodic-0")
	p.NomadCLI("job", "dispatch", "-detach", "parameterized-0")
	runJob(p, "default", "stopped", "", "count = 0")
	p.NomadCLI("job", "stop", "-detach", "stopped")
}

func makeACLs(p *acctest.Project) (secrets []string) {
	p.T.Helper()
	p.Write("policy.hcl", "# Readers.\nnamespace \"*\" {\n  policy = \"read\"\n}\n")
	for i := range 10 {
		name := fmt.Sprint("n", i)
		p.NomadCLI("acl", "policy", "apply", "-namespace=default", []string{"-description=", "-job=api"}[i%2], name, "policy.hcl")
		p.NomadCLI("acl", "role", "create", "-name="+name, "-policy="+name)
		var token api.ACLToken
		link := []string{"-policy=" + name, "-role-name=" + name, "-type=management"}[i%3]
		acctest.Check(p.T,
			json.Unmarshal([]byte(p.NomadCLI("acl", "token", "create", "-json", "-name="+name, link, []string{"-global", "-ttl=1h"}[i%2])),
				&token))
		secrets = append(secrets, token.SecretID)
	}
	issuer := acctest.NewIssuer(p.T)
	key, _ := json.Marshal(issuer.PublicKey)
	for kind, config := range map[string]string{
		"JWT": fmt.Sprintf(`{"JWTValidationPubKeys": [%s], "ClaimMappings": {"sub": "user"}}`, key),
		"OIDC": fmt.Sprintf(`{"OIDCDiscoveryURL": "https://sso.invalid", "OIDCClientID": "nomad", "OIDCClientSecret": `+
			`%q, "AllowedRedirectURIs": ["https://nomad.invalid"]}`, clientSecret),
	} {
		p.Write("method.json", config)
		p.NomadCLI("acl", "auth-method", "create", "-name="+kind, "-type="+kind,
			"-max-token-ttl=1h", "-token-locality=local", "-config=@method.json")
		p.NomadCLI("acl", "binding-rule", "create", "-auth-method="+kind, "-bind-type=role", "-bind-name=n${value.user}")
		p.NomadCLI("acl", "binding-rule", "create", "-auth-method="+kind, "-bind-type=management", "-selector=value.user == root")
	}
	// The token of this login is not to be adopted.
	p.NomadCLI("acl", "role", "create", "-name=nci", "-policy=n0")
	p.NomadCLI("login", "-method=JWT", "-login-token="+issuer.JWT)
	return secrets
}

func makeVolumes(p *acctest.Project) {
	p.T.Helper()
	p.StartPlugin()
	for i, namespace := range teams {
		for verb, arguments := range map[string][]string{
			"create": {
				fmt.Sprintf("type = \"csi\"\nid = \"disk\"\nname = \"disk-%d\"\nplugin_id = %q\ncapacity_min = \"10GB\"\nmount_options "+
					"{ mount_flags = [\"noatime\"] }", i, acctest.PluginID),
				fmt.Sprintf("type = \"host\"\nname = \"made-%d\"\nplugin_id = \"mkdir\"", i),
			},
			"register": {fmt.Sprintf("type = \"host\"\nname = \"path-%d\"\nnode_id = %q\nhost_path = %q", i, p.Nomad.NodeID, p.Dir)},
		} {
			for _, lines := range arguments {
				p.Write("volume.hcl",
					fmt.Sprintf("%s\nnamespace = %q\ncapability {\naccess_mode = \"single-node-writer\"\nattachment_mode = "+
						"\"file-system\"\n}", lines, namespace))
				if verb == "create" {
					p.NomadCLI("volume", verb, "-detach", "volume.hcl")
				} else {
					p.NomadCLI("volume", verb, "volume.hcl")
				}
			}
		}
	}
}

func TestAccQuery_OneApplyAdoptsAWholeCluster(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true, ACL: true, Since: acctest.HostVolumesSince}, "").WithActions()
	p.UseToken(devnomad.RootToken)
	p.Write("pool.hcl", "node_pool \"gpu\" {\nmeta { kind = \"a100\" }\n}")
	p.NomadCLI("node", "pool", "apply", "pool.hcl")
	for _, team := range teams[1:] {
		p.Write("namespace.hcl",
			fmt.Sprintf("name = %q\nmeta { owner = \"ops\" }\ncapabilities { disabled_task_drivers = [\"java\"] }", team))
		p.NomadCLI("namespace", "apply", "namespace.hcl")
	}
	makeJobs(p)
	secrets := append(makeACLs(p), itemValue, clientSecret, devnomad.RootToken)
	makeVolumes(p)
	for i := range 62 {
		variable := &api.Variable{Path: fmt.Sprint("app/", i/len(teams)), Items: api.VariableItems{"key": itemValue}}
		acctest.Answer(p.Nomad.API.Variables().Create(variable, &api.WriteOptions{Namespace: teams[i%len(teams)]}))(t)
	}

	examples, _ := filepath.Glob(filepath.Join(examplesDir, "list-resources", "*", "*.tfquery.hcl"))
	for _, example := range examples {
		text, err := os.ReadFile(example)
		acctest.Check(t, err)
		p.Write(filepath.Base(filepath.Dir(example))+".tfquery.hcl", string(text))
	}
	// Both types of CSI volume list the same ones.
	p.Run("query", "-json", "-generate-config-out=both.txt").Has(`resource \"nomad_csi_volume\" \"all_2\"`).Lacks(secrets...)
	p.Remove("nomad_csi_volume.tfquery.hcl")
	p.Run("query", "-generate-config-out=generated.tf").Lacks(secrets...).Lacks("stopped", "/periodic-", "/dispatch-", "Bootstrap",
		"incomplete")
	acctest.NewOutput(t, p.Read("generated.tf")).Has("var.note", "TaskGroups").Lacks(secrets...).
		Lacks("preserve_counts = false", "run_once = false")

	p.Proxy.Requests()
	p.Apply().Has("152 imported, 0 added, 0 changed, 0 destroyed")
	p.WantNoRequests(`^(DELETE|PUT /v1/(jobs\?|var|acl|namespace|node|volume))`)
	p.PlanNothing()

	// Items that the configuration leaves out are Nomad's.
	p.NomadCLI("var", "put", "-force", "app/0", "key=another")
	p.PlanNothing()
}

func TestAccQuery_FiltersAndSaysWhenItIsCutShort(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, "").WithActions()
	p.CreateNamespace("team")
	for _, namespace := range []string{"default", "team"} {
		for _, name := range []string{"api", "app", "web"} {
			runJob(p, namespace, name, "", "count = 0")
			p.NomadCLI("var", "put", "-namespace="+namespace, name, "key="+itemValue)
		}
	}
	query := func(arguments, config string) acctest.Output {
		var blocks string
		for _, name := range []string{"job", "variable"} {
			blocks += fmt.Sprintf("list \"nomad_%s\" \"some\" {\nprovider = nomad\n%s\nconfig {\n%s\n}\n}\n", name, arguments, config)
		}
		p.Write("some.tfquery.hcl", blocks)
		return p.Run("query")
	}
	names := func(out acctest.Output) (found []string) {
		for _, word := range strings.Fields(out.Flat) {
			if strings.Contains(word, "@") {
				found = append(found, word)
			}
		}
		return found
	}
	acctest.Equal(t, "without arguments", fmt.Sprint(names(query("", ""))),
		"[api@default app@default web@default api@default app@default web@default]")
	acctest.Equal(t, "filtered", fmt.Sprint(names(query("", "namespace = \"team\"\nprefix = \"ap\""))),
		"[api@team app@team api@team app@team]")
	query("limit = 4", `namespace = "*"`).Has("The list of nomad_job is incomplete", "The list of nomad_variable is incomplete",
		"Nomad has 6")

	p.Proxy.Down()
	p.Fail("query").Has("Nomad is not reachable")
}
