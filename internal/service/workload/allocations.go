// Package workload is the family of lookups for what jobs bring about: allocations, deployments, scaling policies and services.
package workload

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

const aboutNamespace = "The namespace, or `*` for all. Default: " + generic.AmbientNamespace + "."

// AllocationsDataSource is nomad_allocations.
var AllocationsDataSource = generic.NewLookup(generic.Lookup[allocationList]{
	Name: "allocations", Description: "Lists allocations, those that have ended included.", Read: readAllocations,
	Attributes: map[string]schema.Attribute{
		"namespace": generic.Optional(aboutNamespace),
		"prefix":    generic.Optional("What the allocations' IDs begin with. Default: anything."),
		"filter":    generic.Optional(generic.AboutFilter),
	},
	Results: generic.Results{"id": generic.AboutChecksumID}.WithNested("allocations", "The allocations, newest first.", aboutAllocation),
})

type allocationList struct {
	ID          string       `tfsdk:"id"`
	Namespace   string       `tfsdk:"namespace"`
	Prefix      string       `tfsdk:"prefix"`
	Filter      string       `tfsdk:"filter"`
	Allocations []allocation `tfsdk:"allocations"`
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

type allocation struct {
	ID            string `tfsdk:"id"`
	Name          string `tfsdk:"name"`
	Namespace     string `tfsdk:"namespace"`
	JobID         string `tfsdk:"job_id"`
	JobType       string `tfsdk:"job_type"`
	JobVersion    uint64 `tfsdk:"job_version"`
	Group         string `tfsdk:"task_group"`
	NodeID        string `tfsdk:"node_id"`
	NodeName      string `tfsdk:"node_name"`
	DesiredStatus string `tfsdk:"desired_status"`
	ClientStatus  string `tfsdk:"client_status"`
	EvalID        string `tfsdk:"eval_id"`
	FollowupEval  string `tfsdk:"followup_eval_id"`
	Next          string `tfsdk:"next_allocation"`
	PreemptedBy   string `tfsdk:"preempted_by_allocation"`
	CreateIndex   uint64 `tfsdk:"create_index"`
	ModifyIndex   uint64 `tfsdk:"modify_index"`
	CreateTime    int64  `tfsdk:"create_time"`
	ModifyTime    int64  `tfsdk:"modify_time"`
}

func readAllocations(ctx context.Context, client cluster.Client, m *allocationList) (*notice.Notice, error) {
	m.ID = generic.Checksum(m.Prefix, m.Filter)
	listed, err := store.ListAllocations(ctx, client, m.Namespace, m.Prefix, m.Filter)
	for _, a := range listed {
		m.Allocations = append(m.Allocations, allocation{
			a.ID, a.Name, a.Namespace, a.JobID, a.JobType, a.JobVersion, a.TaskGroup, a.NodeID, a.NodeName, a.DesiredStatus, a.ClientStatus,
			a.EvalID, a.FollowupEvalID, a.NextAllocation, a.PreemptedByAllocation, a.CreateIndex, a.ModifyIndex, a.CreateTime, a.ModifyTime,
		})
	}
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
	ID          string              `tfsdk:"id"`
	Deployments []map[string]string `tfsdk:"deployments"`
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
