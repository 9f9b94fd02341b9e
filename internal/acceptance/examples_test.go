package acceptance

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const examplesDir = "../../examples"

// exampleFolders are those with a configuration, less the modules inside them.
func exampleFolders(t *testing.T) (folders []string) {
	t.Helper()
	check(t, filepath.WalkDir(examplesDir, func(dir string, entry fs.DirEntry, err error) error {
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
		t.Run(folder, func(t *testing.T) {
			p := newProject(t, own{Client: true}, "")
			p.remove("main.tf")
			// The reference's examples leave out what the provider's own page shows.
			if path.Dir(folder) == "." {
				p.remove("provider.tf")
				p.remove("versions.tf")
			}
			check(t, os.CopyFS(p.Dir, os.DirFS(filepath.Join(examplesDir, folder))))
			p.set("nomad_address", p.proxy.Address)
			p.set("nomad_url", "http://nomad.example.invalid")
			p.set("load_balancer", p.proxy.Host)
			p.set("database_password", "example")
			if path.Dir(folder) == "data-sources" {
				p.id = "workers"
				p.runOutside(`group "g" {` + "\ncount = 0" + outsideTask + "\n}")
			}
			p.run("get")
			p.apply()
			p.planNothing()

			if script, err := os.ReadFile(filepath.Join(p.Dir, "import.sh")); err == nil {
				words := strings.Fields(string(script))
				command := words[slices.Index(words, "import"):]
				p.run("state", "rm", command[1])
				p.run(command...)
			}
			p.destroy()
			equal(t, "resources in state", len(p.state()), 0)
		})
	}
}

func TestAccExamples_AreFormatted(t *testing.T) {
	p := newProject(t, server, "")
	dir, err := filepath.Abs(examplesDir)
	check(t, err)
	p.run("fmt", "-check", "-diff", "-recursive", dir)
}
