package stored

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A Surge is a count that a drain has set for a while. It is on record in the event of that scale, where any later apply finds it.
// The numbers are texts there, since Nomad would turn them into fractions.
type Surge struct {
	// From is the count to go back to.
	From int `json:"from,string"`
	// Version is the job's version that the scale has made.
	Version uint64 `json:"version,string"`
}

type scaleMeta struct {
	Surge *Surge `json:"terraform_surge,omitempty"`
}

type scaleEvent struct {
	// Count is nil in an event that only reports something.
	Count       *int
	CreateIndex uint64
	// Meta is raw, since others may have put anything there.
	Meta json.RawMessage
}

// scaleEvents are those of each group, the newest first.
type scaleEvents map[string]struct{ Events []scaleEvent }

// Surges gives the groups whose counts are still those of a surge. A count that anyone has set since then is theirs.
func (j *Job) Surges(ctx context.Context, client cluster.Client) (map[string]Surge, error) {
	if j.Version == 0 {
		return nil, nil
	}
	status, err := cluster.Find[struct{ TaskGroups scaleEvents }](ctx, client, j.Key().Request("/scale"))
	if status == nil {
		return nil, err
	}
	surges := map[string]Surge{}
	for name, count := range j.Counts() {
		surge, scalesSince := status.TaskGroups.lastSurge(name, count)
		if surge == nil {
			continue
		}
		// A register leaves no event, and may have set the same count anew.
		if wasRegistered := j.Version > surge.Version+scalesSince; wasRegistered {
			history, err := versions(ctx, client, j.Key())
			if err != nil {
				return nil, err
			}
			if !hasKeptCount(history, name, surge.Version) {
				continue
			}
		}
		surges[name] = *surge
	}
	return surges, nil
}

// lastSurge is nil unless the group's last scale was a surge to this count. It also counts the later scales of other groups.
func (events scaleEvents) lastSurge(group string, count int) (surge *Surge, scalesSince uint64) {
	at := slices.IndexFunc(events[group].Events, func(e scaleEvent) bool { return e.Count != nil })
	if at < 0 {
		return nil, 0
	}
	last := events[group].Events[at]
	var meta scaleMeta
	if *last.Count != count || json.Unmarshal(last.Meta, &meta) != nil {
		return nil, 0
	}
	for _, other := range events {
		for _, e := range other.Events {
			if e.Count != nil && e.CreateIndex > last.CreateIndex {
				scalesSince++
			}
		}
	}
	return meta.Surge, scalesSince
}

// hasKeptCount reports whether the history, oldest first, shows one count for the group from that version on.
func hasKeptCount(history []*Job, group string, since uint64) bool {
	at := slices.IndexFunc(history, func(version *Job) bool { return version.Version == since })
	return at >= 0 && !slices.ContainsFunc(history[at:], func(version *Job) bool {
		return version.Counts()[group] != history[at].Counts()[group]
	})
}

// ErrScaleMustWait means that the job has changed since it was read, or that a deployment is under way.
var ErrScaleMustWait = errors.New("the job cannot be scaled just now")

// SetSurge sets a count, from which EndSurge goes back.
func (j *Job) SetSurge(ctx context.Context, client cluster.Client, group string, from, count int) error {
	surge := &Surge{From: from, Version: j.Version + 1}
	return j.scale(ctx, client, group, count, "Terraform: while a node is drained", scaleMeta{surge})
}

// EndSurge sets the count from before the surge.
func (j *Job) EndSurge(ctx context.Context, client cluster.Client, group string, surge Surge) error {
	return j.scale(ctx, client, group, surge.From, "Terraform: back to the count from before the drain", scaleMeta{})
}

func (j *Job) scale(ctx context.Context, client cluster.Client, group string, count int, message string, meta scaleMeta) error {
	request := j.Key().Request("/scale")
	request.Method, request.Needs, request.Repeat = http.MethodPost, "scale-job or submit-job", cluster.Freely
	request.Body = struct {
		Count          int
		Target         map[string]string
		Message        string
		Meta           scaleMeta
		JobModifyIndex uint64
	}{count, map[string]string{"Job": j.ID, "Group": group}, message, meta, j.JobModifyIndex}
	_, err := cluster.Call[cluster.Nothing](ctx, client, request)
	if rejected, ok := errors.AsType[*cluster.RejectedError](err); ok {
		hasChanged := strings.Contains(rejected.Message, api.RegisterEnforceIndexErrPrefix)
		if hasChanged || strings.Contains(rejected.Message, "active deployment") {
			return ErrScaleMustWait
		}
	}
	return err
}

// Typed is the job in the types of Nomad's package, which lack the fields of a newer Nomad.
func (j *Job) Typed() (typed api.Job, err error) {
	if err := json.Unmarshal(j.raw, &typed); err != nil {
		return typed, fmt.Errorf("decoding %s: %w", j.Key(), err)
	}
	return typed, nil
}
