package acceptance

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	examplesDir = "../../examples"
	// exampleID stands in an example for one that Nomad assigns.
	exampleID   = "5e1c7a52-90b4-4d3f-8a66-2f0c9d7b41e8"
	exampleNode = "8d2b6f04-3c1e-4a7b-9f55-6e0a1c4d7b92"

	hostVolumeLookup = "data-sources/nomad_dynamic_host_volume"
)

// exampleFolders are those with a configuration, less the modules inside them.
func exampleFolders(t *testing.T) (folders []string) {
	t.Helper()
	acctest.Check(t, filepath.WalkDir(examplesDir, func(dir string, entry fs.DirEntry, err error) error {
		if configs, _ := filepath.Glob(filepath.Join(dir, "*.tf")); err == nil && entry.IsDir() && len(configs) > 0 {
			folders = append(folders, strings.TrimPrefix(filepath.ToSlash(dir), examplesDir+"/"))
			return filepath.SkipDir
		}
		return err
	}))
	if len(folders) == 0 {
		t.Fatal("there are no examples")
	}
	return folders
}

// withOwnTests are the examples that need more than an apply and a destroy.
var withOwnTests = []string{
	securedCluster, statefulService, operations, rotateMachines, pipeline, testingExample, policies, packs, sharingAJob, vault,
	newManagementToken,
}

// exampleProject has no files but those of the example.
func exampleProject(t *testing.T, agent acctest.AgentSource, folder string) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, agent, "")
	for _, file := range []string{"main.tf", "provider.tf", "versions.tf"} {
		p.Remove(file)
	}
	acctest.Check(t, os.CopyFS(p.Dir, os.DirFS(filepath.Join(examplesDir, folder))))
	return p
}

// preparation makes what the example refers to. It is nil if that is nothing.
func preparation(folder string) func(*acctest.Project) {
	switch name := path.Base(folder); {
	case path.Dir(folder) == "ephemeral-resources", folder == "data-sources/nomad_variable":
		return func(p *acctest.Project) { p.NomadCLI("var", "put", "shared/database", "password=example") }
	case strings.HasPrefix(folder, "data-sources/nomad_job"):
		return func(p *acctest.Project) {
			p.ID = "workers"
			p.RunOutside(`group "g" {` + "\ncount = 0" + acctest.OutsideTask + "\n}")
		}
	case folder == hostVolumeLookup:
		return func(p *acctest.Project) { hostCase("example", "mkdir").write(p, "one") }
	case slices.Contains([]string{
		"nomad_csi_volume", "nomad_csi_volume_registration", "nomad_external_volume", "nomad_volume", "nomad_plugin",
	}, name):
		return (*acctest.Project).StartPlugin
	case path.Dir(folder) != "data-sources":
		return serveEnterprise
	}
	return nil
}

// localize puts this cluster's names into the example.
func localize(p *acctest.Project, folder string) {
	p.T.Helper()
	names := []string{
		exampleNode, p.Nomad.NodeID, "aws-ebs", acctest.PluginID, "/srv/media", p.T.TempDir(), "http://127.0.0.1:4646", p.Proxy.Address,
	}
	if folder == hostVolumeLookup {
		names = append(names, exampleID, p.HostVolumes()[0].ID)
	}
	for _, file := range []string{"resource.tf", "data-source.tf", "provider.tf"} {
		if p.Exists(file) {
			p.Write(file, strings.NewReplacer(names...).Replace(p.Read(file)))
		}
	}
}

func TestAccExamples(t *testing.T) {
	t.Parallel()
	emptyClusters := map[acctest.Own]acctest.AgentSource{}
	folders := acctest.Matrix(t, exampleFolders(t),
		"autoscaled-job", "provider", "resources/nomad_job", "data-sources/nomad_job_count", "ephemeral-resources/nomad_variable",
		"functions/decode_jobspec", "functions/overlay_jobspec", "functions/render_pack")
	for _, folder := range folders {
		if slices.Contains(withOwnTests, folder) || path.Dir(folder) == "actions" {
			continue
		}
		bootstraps, prepare := strings.HasSuffix(folder, "_bootstrap"), preparation(folder)
		own := acctest.Own{
			Client: true, ACL: strings.Contains(folder, "_acl_"), Unbootstrapped: bootstraps, Since: acctest.HostVolumesSince,
		}
		if strings.HasPrefix(folder, "resources/nomad_node") {
			own.Name, own.Config = "worker-1", `client { meta { generation = "blue" } }`
		}
		var agent acctest.AgentSource = own
		if prepare == nil {
			// These only read.
			if emptyClusters[own] == nil {
				emptyClusters[own] = own.SharedWithin(t)
			}
			agent = emptyClusters[own]
		}
		t.Run(folder, func(t *testing.T) {
			p := acctest.NewProject(t, agent, "")
			p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address, "NOMAD_TOKEN="+devnomad.RootToken)
			p.Remove("main.tf")
			// The reference's examples leave out what the provider's own page shows.
			if path.Dir(folder) == "." || bootstraps {
				p.Remove("provider.tf")
			}
			if path.Dir(folder) == "." {
				p.Remove("versions.tf")
			}
			acctest.Check(t, os.CopyFS(p.Dir, os.DirFS(filepath.Join(examplesDir, folder))))
			if prepare != nil {
				prepare(p)
			}
			localize(p, folder)
			// This one is for after the resource has been made and forgotten.
			const byIdentity = "import-by-identity.tf"
			importBlock, _ := os.ReadFile(filepath.Join(p.Dir, byIdentity))
			if importBlock != nil {
				p.Remove(byIdentity)
			}
			p.Set("nomad_address", p.Proxy.Address)
			p.Set("nomad_url", "http://nomad.example.invalid")
			p.Set("load_balancer", p.Proxy.Host)
			p.Set("database_password", "example")
			p.Set("bootstrap_token", devnomad.RootToken)
			p.Set("client_secret", "example")
			if path.Dir(folder) == "." {
				p.Run("get")
			}
			p.Apply()
			p.PlanNothing()

			if strings.HasPrefix(folder, "resources/") {
				words := strings.Fields(strings.ReplaceAll(p.Read("import.sh"), "'", ""))
				command := words[slices.Index(words, "import"):]
				command = append(command[:2], strings.Join(command[2:], " "))
				here := strings.NewReplacer("https://nomad.example.com", p.Proxy.Address, exampleID, p.Attribute(command[1], "id"))
				command[2] = here.Replace(command[2])
				p.Run("state", "rm", command[1])
				p.Run(command...)
				if p.ImportsByIdentity() {
					p.Run("state", "rm", command[1])
					p.Write(byIdentity, here.Replace(string(importBlock)))
					p.Apply().Has("1 imported, 0 added")
				}
			}
			p.Destroy()
			acctest.Equal(t, "resources in state", len(p.State()), 0)
		})
	}
}

const statefulService = "stateful-service"

func TestAccStatefulService_OneApplyFromAnUnknownEndpointAndOneDestroy(t *testing.T) {
	p := exampleProject(t, acctest.StorageAgent(t), statefulService)
	p.Set("nomad_address", p.Proxy.Address)
	saved := p.Plan()
	p.WantNoRequests(acctest.AnyRequest)
	applied := saved.Apply()

	registered := acctest.Answer(p.Nomad.API.Services().Get("database", nil))(t)[0]
	applied.Has(fmt.Sprintf(`database_address = "127.0.0.1:%d"`, registered.Port))
	acctest.Equal(t, "the volume's user", p.HostVolumes()[0].Allocations[0].ID, registered.AllocID)
	p.PlanNothing()
	p.PlanDuringOutage().Apply().Has("0 added", "0 destroyed")
	p.Destroy()
	acctest.Equal(t, "volumes", len(p.HostVolumes()), 0)
}

func TestExamples_EachTypeHasOne(t *testing.T) {
	schemas, err := newServer().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	acctest.Check(t, err)
	folders := exampleFolders(t)
	for name := range schemas.ActionSchemas {
		if !slices.Contains(folders, "actions/"+name) {
			t.Errorf("actions/%s has no example", name)
		}
	}
	for name := range schemas.Functions {
		if !slices.Contains(folders, "functions/"+name) {
			t.Errorf("functions/%s has no example", name)
		}
	}
	for name := range schemas.ListResourceSchemas {
		if _, err := os.Stat(filepath.Join(examplesDir, "list-resources", name, "list-resource.tfquery.hcl")); err != nil {
			t.Error(err)
		}
	}
	for kind, types := range map[string]map[string]*tfprotov6.Schema{
		"resources": schemas.ResourceSchemas, "data-sources": schemas.DataSourceSchemas,
		"ephemeral-resources": schemas.EphemeralResourceSchemas,
	} {
		for name := range types {
			if !slices.Contains(folders, kind+"/"+name) {
				t.Errorf("%s/%s has no example", kind, name)
			}
		}
	}
}

func TestAccExamples_AreFormatted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	dir, err := filepath.Abs(examplesDir)
	acctest.Check(t, err)
	p.Run("fmt", "-check", "-diff", "-recursive", dir)
}
