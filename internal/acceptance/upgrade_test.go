package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/nomad/api"
)

// Each folder holds a configuration, and the state that a release wrote for it. None is ever edited.
const releasedStates = "testdata/states"

func TestAccUpgrade_StateOfEveryReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir(releasedStates)
	check(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			p := newProject(t, own{Release: "1.11.3"}, "")
			p.id = "kept"
			p.remove("main.tf")
			check(t, os.CopyFS(p.Dir, os.DirFS(filepath.Join(releasedStates, format.Name()))))
			// This fills the cluster. Its own state is then replaced.
			p.apply()
			p.write("terraform.tfstate", p.read("state.json"))
			p.planNothing()

			// Only the private state knows the side file and the job as they were.
			p.write("command", "/bin/false")
			p.plan().has("A file that the job reads has changed")
			p.tamper(func(j *api.Job) { j.Priority = new(60) })
			p.plan().repairs("Priority: changed")
		})
	}
}
