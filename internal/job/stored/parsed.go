package stored

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// Parsed hands what Nomad has parsed for a plan to the apply that follows in the same process.
type Parsed struct{ jobs sync.Map }

func parsedKey(jobspec *spec.Spec) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q", jobspec.VarFile, jobspec.Source))
}

// Keep notes the job that the spec gives. A multiregion one may have been fitted to a region since.
func (p *Parsed) Keep(jobspec *spec.Spec, parsed *Job) {
	if jobspec.JSON == nil && !parsed.IsMultiregion() {
		p.jobs.Store(parsedKey(jobspec), parsed)
	}
}

// Take gives a kept job once, and otherwise nil.
func (p *Parsed) Take(jobspec *spec.Spec) *Job {
	if jobspec.JSON != nil {
		return nil
	}
	kept, _ := p.jobs.LoadAndDelete(parsedKey(jobspec))
	parsed, _ := kept.(*Job)
	return parsed
}
