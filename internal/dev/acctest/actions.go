package acctest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// WithActions takes a Terraform that has actions and queries, whichever CLI is selected.
func (p *Project) WithActions() *Project {
	p.T.Helper()
	return p.WithCLI(tools.Terraform.AtLeast("1.14"))
}

// WithWriteOnly takes a Terraform that has write-only arguments, if the selected one is older.
func (p *Project) WithWriteOnly() *Project {
	p.T.Helper()
	if p.Name == tools.Tofu.Name {
		return p
	}
	return p.WithCLI(tools.Terraform.AtLeast("1.11"))
}

// WithCLI takes this CLI in place of the selected one.
func (p *Project) WithCLI(tool tools.Tool) *Project {
	p.T.Helper()
	cli, err := tfcli.New(p.T.Context(), tool)
	Check(p.T, err)
	cli.ConfigFile, cli.Frugal = p.ConfigFile, p.Frugal
	p.CLI = cli
	return p
}

// Action writes the project's one action, such as "dispatch", and gives the command that invokes it.
// The job is var.id unless an argument names one.
func (p *Project) Action(name string, arguments ...string) []string {
	p.T.Helper()
	if !slices.ContainsFunc(arguments, func(line string) bool { return strings.HasPrefix(line, "job_id") }) {
		arguments = append(arguments, "job_id = var.id")
	}
	p.Write("action.tf", fmt.Sprintf("action \"nomad_job_%s\" \"this\" {\nconfig {\n%s\n}\n}\n", name, strings.Join(arguments, "\n")))
	return slices.Concat(tfcli.Apply, []string{"-invoke=action.nomad_job_" + name + ".this"})
}
