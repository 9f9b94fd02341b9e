package acceptance

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	examplesDir = "../../examples"
	// exampleID stands in an example for one that Nomad assigns.
	exampleID = "5e1c7a52-90b4-4d3f-8a66-2f0c9d7b41e8"
)

// exampleFolders are those with a configuration, less the modules inside them.
func exampleFolders(t *testing.T) (folders []string) {
	t.Helper()
	acctest.Check(t, filepath.WalkDir(examplesDir, func(dir string, entry fs.DirEntry, err error) error {
		if configs, _ := filepath.Glob(filepath.Join(dir, "*.tf")); err == nil && entry.IsDir() && len(configs) > 0 {
			folders = append(folders, strings.TrimPrefix(dir, examplesDir+"/"))
			return filepath.SkipDir
		}
		return err
	}))
	if len(folders) == 0 {
		t.Fatal("there are no examples")
	}
	return folders
}

func TestAccExamples(t *testing.T) {
	t.Parallel()
	for _, folder := range exampleFolders(t) {
		if folder == securedCluster {
			continue // It has tests of its own.
		}
		t.Run(folder, func(t *testing.T) {
			bootstraps := strings.HasSuffix(folder, "_bootstrap")
			p := acctest.NewProject(t, acctest.Own{Client: true, ACL: strings.Contains(folder, "_acl_"), Unbootstrapped: bootstraps}, "")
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
			if path.Dir(folder) == "ephemeral-resources" {
				p.NomadCLI("var", "put", "shared/database", "password=example")
			}
			if strings.HasPrefix(folder, "data-sources/nomad_job") {
				p.ID = "workers"
				p.RunOutside(`group "g" {` + "\ncount = 0" + acctest.OutsideTask + "\n}")
			}
			p.Run("get")
			p.Apply()
			p.PlanNothing()

			if strings.HasPrefix(folder, "resources/") {
				words := strings.Fields(p.Read("import.sh"))
				command := words[slices.Index(words, "import"):]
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

func TestAccExamples_AreFormatted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	dir, err := filepath.Abs(examplesDir)
	acctest.Check(t, err)
	p.Run("fmt", "-check", "-diff", "-recursive", dir)
}
