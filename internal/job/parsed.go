package job

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
)

// Parsed hands what Nomad has parsed for a plan to the apply that follows in the same process. A nil one keeps nothing.
type Parsed struct{ jobs sync.Map }

func parsedKey(spec *jobspec.Spec) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q", spec.VarFile, spec.Source))
}

// Keep notes the job that the spec gives. A multiregion one may have been fitted to a region since.
func (p *Parsed) Keep(spec *jobspec.Spec, parsed *Job) {
	if p != nil && spec.JSON == nil && !parsed.IsMultiregion() {
		p.jobs.Store(parsedKey(spec), parsed)
	}
}

// Take gives a kept job once, and otherwise nil.
func (p *Parsed) Take(spec *jobspec.Spec) *Job {
	if p == nil || spec.JSON != nil {
		return nil
	}
	kept, _ := p.jobs.LoadAndDelete(parsedKey(spec))
	parsed, _ := kept.(*Job)
	return parsed
}
