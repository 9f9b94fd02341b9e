package stored

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A Tally is how many instances of a group are wanted, and how many there are.
type Tally struct{ Desired, Running, Healthy int64 }

// Scale is the counts of a job.
type Scale struct {
	JobID      string
	JobStopped bool
	TaskGroups map[string]Tally
}

// GetScale reads the counts with the least capability that shows them. It is nil if there is no such job.
func GetScale(ctx context.Context, client cluster.Client, key Key) (*Scale, error) {
	if err := CheckID(key.ID); err != nil {
		return nil, err
	}
	request := key.Request("/scale")
	request.Needs = "read-job-scaling or read-job"
	scale, err := cluster.Find[Scale](ctx, client, request)
	if err == nil && scale != nil && scale.JobID != key.ID {
		return nil, wrongJob(key)
	}
	return scale, err
}

// Desired is the count of a group. The name may be empty if the job has only one.
func (s *Scale) Desired(group string) (count int64, exists bool, err error) {
	if s == nil {
		return 0, false, nil
	}
	if names := slices.Sorted(maps.Keys(s.TaskGroups)); group == "" {
		if len(names) != 1 {
			return 0, false, fmt.Errorf("job %q has the groups %q; set group to one of them", s.JobID, names)
		}
		group = names[0]
	}
	tally, exists := s.TaskGroups[group]
	return tally.Desired, exists, nil
}
