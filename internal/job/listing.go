package job

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const pageSize = 1000

// A Stamp changes with every register, scale and stop, and differs between clusters.
type Stamp struct {
	CreateIndex    uint64 `json:"create_index,omitempty"`
	JobModifyIndex uint64 `json:"job_modify_index,omitempty"`
	SubmitTime     int64  `json:"submit_time,omitempty"`
	Stop           bool   `json:"stop,omitempty"`
}

// Stamp is the job's.
func (j *Job) Stamp() Stamp { return Stamp{j.CreateIndex, j.JobModifyIndex, j.SubmitTime, j.Stop} }

// A Listing is what can change about a job while its stamp stays.
type Listing struct {
	Status, StatusDescription string
	Stable                    bool
}

// A Listed job is an entry of Nomad's list.
type Listed struct {
	Stamp
	Listing
}

// FirstPages are the cursors of the stable jobs and of the others: an entry does not say which it is.
var FirstPages = []string{"true ", "false "}

// ListPage leaves out the jobs that another has launched. After an error the list ends, and each job's own read reports the cause.
func ListPage(ctx context.Context, client cluster.Client, region, cursor string) (jobs map[Key]Listed, next []string) {
	type stub struct {
		ID, Namespace, Status, StatusDescription string
		CreateIndex, JobModifyIndex              uint64
		SubmitTime                               int64
		Stop                                     bool
	}
	stable, token, _ := strings.Cut(cursor, " ")
	stubs, meta, err := cluster.Query[[]stub](ctx, client, cluster.Request{
		Path: "/v1/jobs", Namespace: api.AllNamespacesNamespace, Region: region, Optional: true,
		Query: url.Values{"filter": {`ParentID == "" and Stable == ` + stable}, "per_page": {strconv.Itoa(pageSize)}, "next_token": {token}},
	})
	if err != nil {
		return nil, nil
	}
	jobs = map[Key]Listed{}
	for _, s := range stubs {
		jobs[Key{ID: s.ID, Namespace: s.Namespace, Region: region}] = Listed{
			Stamp{s.CreateIndex, s.JobModifyIndex, s.SubmitTime, s.Stop}, Listing{s.Status, s.StatusDescription, stable == "true"},
		}
	}
	if meta.NextToken != "" {
		next = []string{stable + " " + meta.NextToken}
	}
	return jobs, next
}
