package acceptance

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	shellWord   = regexp.MustCompile(`'[^']*'|\S+`)
)

// A reader does what a page says, and remembers what the last command has printed.
type reader struct {
	*acctest.Project
	printed acctest.Output
}

func TestAccTutorial_WorksAsItIsWritten(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true}, "")
	for _, file := range []string{"givens.tf", "provider.tf", "versions.tf"} {
		p.Remove(file)
	}
	var err error
	p.CLI, err = p.Mirrored(t.TempDir())
	acctest.Check(t, err)
	page := strings.ReplaceAll(textOf(t, filepath.Join(docsDir, "guides", "tutorial.md")), "http://127.0.0.1:4646", p.Proxy.Address)

	r := reader{Project: p}
	blocks := fencedBlock.FindAllStringSubmatch(page, -1)
	for i, block := range blocks {
		switch language, text := block[1], block[2]; language {
		case "terraform", "hcl":
			name, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
			p.Write(name, text)
		case "shell":
			showsError := i+1 < len(blocks) && strings.Contains(blocks[i+1][2], "\nError: ")
			for line := range strings.Lines(text) {
				r.run(line, showsError)
			}
		default:
			r.sees(text)
		}
	}

	acctest.Equal(t, "the service", p.Status("default", "api"), "stopped")
	acctest.Equal(t, "runs of the migration", len(acctest.Answer(p.Nomad.API.Jobs().Allocations("migrate", true, nil))(t)), 1)
	acctest.Equal(t, "variables", len(acctest.Answer(p.Nomad.API.Variables().List(nil))(t)), 0)
}

func (r *reader) run(line string, mustFail bool) {
	r.T.Helper()
	words := shellWord.FindAllString(line, -1)
	for i := range words {
		words[i] = strings.Trim(words[i], "'")
	}
	switch program, args := words[0], words[1:]; program {
	case "export":
		r.Env = append(r.Env, args...)
	case "nomad":
		r.printed = acctest.NewOutput(r.T, r.NomadCLI(args...))
	case "terraform":
		r.terraform(args, mustFail)
	default:
		r.T.Fatalf("the page has a command that this test cannot run: %s", line)
	}
}

func (r *reader) terraform(args []string, mustFail bool) {
	r.T.Helper()
	const password = "open-sesame"
	if slices.Contains([]string{"apply", "destroy"}, args[0]) {
		args = append(args, "-auto-approve")
	}
	if mustFail {
		r.printed = r.Fail(args...)
	} else {
		r.printed = r.Run(args...)
	}
	if args[0] != "init" {
		// A warning that the page does not show would puzzle a newcomer.
		r.printed.Lacks("Warning:", password)
		acctest.NewOutput(r.T, r.Read("terraform.tfstate")).Lacks(password)
	}
}

// sees takes "…" for any text.
func (r *reader) sees(quoted string) {
	r.T.Helper()
	rest := r.printed.Flat
	for part := range strings.SplitSeq(acctest.NewOutput(r.T, quoted).Flat, "…") {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.TrimSpace(part)); !found {
			r.T.Fatalf("the page shows %q, which is not at that place in:\n%s", part, r.printed.Text)
		}
	}
}
