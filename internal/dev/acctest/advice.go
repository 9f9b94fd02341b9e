package acctest

import (
	"regexp"
	"strings"
)

// These follow a refusal's advice word for word.

// block is the first one of that name that the CLI printed, without the frame of a diagnostic.
func (o Output) block(name string) string {
	o.t.Helper()
	found := regexp.MustCompile(`(?ms)^  ` + name + ` \{$.*?^  \}$`).FindString(o.Text)
	if found == "" {
		o.t.Fatalf("the output has no %s block:\n%.6000s", name, o.Text)
	}
	return found
}

// AddAdvisedImport writes the refusal's import block into import.tf, for the resource of that name.
func (p *Project) AddAdvisedImport(refusal Output, name string) {
	p.T.Helper()
	p.Write("import.tf", strings.Replace(refusal.block("import"), "NAME", name, 1))
}

// AddAdvisedMove writes the refusal's moved block into moved.tf.
func (p *Project) AddAdvisedMove(refusal Output, from, to string) {
	p.T.Helper()
	refusal.Has(`"terraform state list" prints`)
	p.Run("state", "list").Has(from)
	p.Write("moved.tf", strings.NewReplacer("OLD_ADDRESS", from, "NEW_ADDRESS", to).Replace(refusal.block("moved")))
}

// ApplyAdopting applies once with adopt_existing, and has to report an adoption.
func (p *Project) ApplyAdopting(args ...string) Output {
	p.T.Helper()
	provider := p.Read("provider.tf")
	defer p.Write("provider.tf", provider)
	p.Write("provider.tf", strings.Replace(provider, "{\n", "{\nadopt_existing = true\n", 1))
	return p.Apply(args...).Has("was adopted")
}
