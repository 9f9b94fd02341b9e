package job

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// refreshedJobs go to the plan of a tainted resource, from which Terraform withholds its own private state.
type refreshedJobs struct {
	mu       sync.Mutex
	byHolder map[string]heldRecord
	anyBlind bool
}

type heldRecord struct {
	Key    stored.Key
	Record deploy.Record
}

// of lists the holders of a job so far. The key's empty parts match any.
func (r *refreshedJobs) of(key stored.Key) (found []heldRecord) {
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

func (s *Session) noteRefreshed(ctx context.Context, private session.Private, key stored.Key, remembered deploy.Record) diag.Diagnostics {
	diagnostics := append(s.NoteHeld(ctx, private, deploy.Thing(key)), private.SetKey(ctx, refreshedKey, []byte("true"))...)
	s.refreshed.mu.Lock()
	defer s.refreshed.mu.Unlock()
	if s.refreshed.byHolder == nil {
		s.refreshed.byHolder = map[string]heldRecord{}
	}
	s.refreshed.byHolder[session.HolderOf(ctx, private).ID] = heldRecord{key, remembered}
	s.refreshed.anyBlind = s.refreshed.anyBlind || session.IsBlind(ctx, private)
	return diagnostics
}
