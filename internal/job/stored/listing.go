package stored

import (
	"net/url"
	"strconv"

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

// A Listed job is an entry of Nomad's list.
type Listed struct {
	Stamp
	// These can change while the stamp stays.
	Status, StatusDescription string
	Stable                    bool
}

// ListPages has a part for the stable jobs and one for the others, since an entry does not say which it is.
// It leaves out the jobs that another has launched.
func ListPages(region string) (parts []cluster.Pages[Key, Listed]) {
	type stub struct {
		ID, Namespace, Status, StatusDescription string
		CreateIndex, JobModifyIndex              uint64
		SubmitTime                               int64
		Stop                                     bool
	}
	for _, stable := range []bool{true, false} {
		pager := cluster.Pager[stub, Key]{
			Request: cluster.Request{
				Path: "/v1/jobs", Namespace: api.AllNamespacesNamespace, Region: region,
				Query: url.Values{"filter": {`ParentID == "" and Stable == ` + strconv.FormatBool(stable)}},
			},
			Size: pageSize, Key: func(s stub) Key { return Key{ID: s.ID, Namespace: s.Namespace, Region: region} },
		}
		parts = append(parts, cluster.PagesOf(pager, func(s stub) Listed {
			return Listed{Stamp{s.CreateIndex, s.JobModifyIndex, s.SubmitTime, s.Stop}, s.Status, s.StatusDescription, stable}
		}))
	}
	return parts
}
