package job

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
)

// refreshedJobs go to the plan of a tainted resource, from which Terraform withholds its own private state.
type refreshedJobs struct {
	mu       sync.Mutex
	byHolder map[string]heldRecord
	anyBlind bool
}

type heldRecord struct {
	Key    job.Key
	Record deploy.Record
}

// of lists the holders of a job so far. The key's empty parts match any.
func (r *refreshedJobs) of(key job.Key) (found []heldRecord) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, held := range r.byHolder {
		if key.Matches(held.Key) {
			found = append(found, held)
		}
	}
	return found
}

func (r *refreshedJobs) anyIsBlind() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.anyBlind
}

func (s *Session) noteRefreshed(ctx context.Context, private lifecycle.Private, key job.Key, record deploy.Record) diag.Diagnostics {
	diagnostics := append(s.NoteHeld(ctx, private, deploy.Thing(key)), private.SetKey(ctx, refreshedKey, []byte("true"))...)
	s.refreshed.mu.Lock()
	defer s.refreshed.mu.Unlock()
	if s.refreshed.byHolder == nil {
		s.refreshed.byHolder = map[string]heldRecord{}
	}
	s.refreshed.byHolder[lifecycle.HolderOf(ctx, private).ID] = heldRecord{key, record}
	s.refreshed.anyBlind = s.refreshed.anyBlind || lifecycle.IsBlind(ctx, private)
	return diagnostics
}
