// Package workload is the family of lookups for what jobs bring about: allocations, deployments, scaling policies and services.
package workload

import (
	"context"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

const aboutNamespace = "The namespace, or `*` for all. Default: " + generic.AmbientNamespace + "."

// AllocationsDataSource is nomad_allocations.
var AllocationsDataSource = generic.NewLookup(generic.Lookup[allocationList]{
	Name: "allocations", Description: "Lists allocations, those that have ended included.", Read: readAllocations,
	Attributes: map[string]schema.Attribute{
		"namespace": tfschema.PlainString(aboutNamespace),
		"prefix":    tfschema.PlainString("What the allocations' IDs begin with. Default: anything."),
		"filter":    tfschema.PlainString(generic.AboutFilter),
	},
	Results: generic.Results{"id": generic.AboutChecksumID}.WithNested("allocations", "The allocations, newest first.", aboutAllocation),
})

type allocationList struct {
	ID, Namespace, Prefix, Filter string
	Allocations                   []api.AllocationListStub
}

var aboutAllocation = generic.Results{
	"id":                      "The allocation's ID.",
	"name":                    "The allocation's name, as in `JOB.GROUP[0]`.",
	"namespace":               "The namespace of the allocation's job.",
	"job_id":                  "The ID of the allocation's job.",
	"job_type":                "The job's type: `service`, `system`, `batch` or `sysbatch`.",
	"job_version":             "The version of the job that the allocation runs.",
	"task_group":              "The name of the allocation's group.",
	"node_id":                 "The ID of the allocation's node.",
	"node_name":               "The name of the allocation's node.",
	"desired_status":          "What the servers want of the allocation: `run`, `stop` or `evict`.",
	"client_status":           "What its node reports: `pending`, `running`, `complete`, `failed`, `lost` or `unknown`.",
	"eval_id":                 "The ID of the evaluation that placed the allocation, or last updated it.",
	"followup_eval_id":        "The ID of the evaluation that is to reschedule the allocation later. Empty if there is none.",
	"next_allocation":         "The ID of the allocation that has replaced this one. Empty if there is none.",
	"preempted_by_allocation": "The ID of the allocation for which this one was evicted. Empty if there is none.",
	"create_index":            "The Raft index at which the allocation was created.",
	"modify_index":            "The Raft index of the allocation's last change.",
	"create_time":             "When the allocation was created, in nanoseconds since 1970.",
	"modify_time":             "When the allocation last changed, in nanoseconds since 1970.",
}

func readAllocations(ctx context.Context, client cluster.Client, m *allocationList) (_ *notice.Notice, err error) {
	m.ID = generic.Checksum(m.Prefix, m.Filter)
	m.Allocations, err = store.ListAllocations(ctx, client, m.Namespace, m.Prefix, m.Filter)
	return nil, err
}

// DeploymentsDataSource is nomad_deployments.
var DeploymentsDataSource = generic.NewLookup(generic.Lookup[deploymentList]{
	Name: "deployments", Description: "Lists the deployments in one namespace: " + generic.AmbientNamespace + ".", Read: readDeployments,
	Results: generic.Results{
		"id": generic.AboutFixedID,
		"deployments": "The deployments, newest first, each a map of strings: " +
			"`ID`, `JobID`, `JobVersion`, `Status` and `StatusDescription`.",
	},
})

type deploymentList struct {
	ID          string
	Deployments []map[string]string
}

func readDeployments(ctx context.Context, client cluster.Client, m *deploymentList) (*notice.Notice, error) {
	m.ID = client.Cluster().Address() + "/deployments"
	listed, err := store.ListDeployments(ctx, client)
	for _, d := range listed {
		m.Deployments = append(m.Deployments, map[string]string{
			"ID": d.ID, "JobID": d.JobID, "JobVersion": strconv.FormatUint(d.JobVersion, 10), "Status": d.Status,
			"StatusDescription": d.StatusDescription,
		})
	}
	return nil, err
}
