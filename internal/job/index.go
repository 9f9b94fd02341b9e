package job

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"sync"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const (
	pageSize = 1000
	// A few jobs are cheaper to read one by one than to find in a large cluster's list.
	// So each page has to be earned by this many jobs that the list did not hold.
	readsPerPage = 4
)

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

// An Index shares Nomad's job list among the refreshes of one plan. It can only prove
// that a job has not changed: a token without list-jobs gets a list that silently omits jobs.
type Index struct {
	mu      sync.Mutex
	regions map[string]*listed
}

type listed struct {
	mu     sync.Mutex
	writes uint64
	// missed are the jobs asked for in vain, and pages how often they have led to a fetch.
	missed  map[[2]string]bool
	pages   int
	entries map[[2]string]entry
	// next holds a token for each of the two lists that has pages left.
	next map[bool]string
}

type entry struct {
	Stamp
	Listing
}

// Unchanged reports whether the list shows the job with this stamp.
func (x *Index) Unchanged(ctx context.Context, client cluster.Client, key Key, stamp Stamp) (Listing, bool) {
	l := x.region(key.Region)
	l.mu.Lock()
	defer l.mu.Unlock()

	writes := client.Cluster().Writes()
	if l.entries == nil || l.writes != writes {
		l.writes, l.pages, l.missed = writes, 0, map[[2]string]bool{}
		l.entries, l.next = map[[2]string]entry{}, map[bool]string{true: "", false: ""}
	}
	name := [2]string{key.Namespace, key.ID}
	if _, found := l.entries[name]; !found && len(l.next) > 0 {
		if l.missed[name] = true; len(l.missed) > (l.pages+1)*readsPerPage {
			l.pages++
			l.fetch(ctx, client, key.Region)
		}
	}
	found := l.entries[name]
	return found.Listing, found.Stamp == stamp && stamp != Stamp{} && client.Cluster().Writes() == writes
}

func (x *Index) region(name string) *listed {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.regions == nil {
		x.regions = map[string]*listed{}
	}
	if x.regions[name] == nil {
		x.regions[name] = &listed{}
	}
	return x.regions[name]
}

// fetch takes a page of the stable jobs and one of the others: an entry does not say which it is.
func (l *listed) fetch(ctx context.Context, client cluster.Client, region string) {
	type stub struct {
		ID, Namespace, Status, StatusDescription string
		CreateIndex, JobModifyIndex              uint64
		SubmitTime                               int64
		Stop                                     bool
	}
	type page struct {
		stable bool
		stubs  []stub
		next   string
	}
	pages := make(chan page, len(l.next))
	for stable, token := range l.next {
		go func() {
			// After an error the list ends, and each job's own read reports the cause.
			stubs, meta, _ := cluster.Query[[]stub](ctx, client, cluster.Request{
				Path: "/v1/jobs", Namespace: api.AllNamespacesNamespace, Region: region,
				Query: url.Values{
					"filter": {fmt.Sprintf(`ParentID == "" and Stable == %t`, stable)}, "per_page": {strconv.Itoa(pageSize)}, "next_token": {token},
				},
			})
			pages <- page{stable, stubs, meta.NextToken}
		}()
	}
	for range cap(pages) {
		p := <-pages
		for _, s := range p.stubs {
			l.entries[[2]string{s.Namespace, s.ID}] = entry{
				Stamp{s.CreateIndex, s.JobModifyIndex, s.SubmitTime, s.Stop}, Listing{s.Status, s.StatusDescription, p.stable},
			}
		}
		if l.next[p.stable] = p.next; p.next == "" {
			delete(l.next, p.stable)
		}
	}
}
