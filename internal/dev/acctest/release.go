package acctest

import (
	"strings"

	"github.com/hashicorp/go-version"
)

// NomadHas reports whether the project's Nomad is this release or a later one.
func (p *Project) NomadHas(release string) bool {
	p.T.Helper()
	self, err := p.Nomad.API.Agent().Self()
	Check(p.T, err)
	number, _, _ := strings.Cut(self.Member.Tags["build"], ":")
	return version.Must(version.NewVersion(number)).Core().GreaterThanOrEqual(version.Must(version.NewVersion(release)))
}
