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
	Results: map[string]string{
		"id": generic.AboutChecksumID, "allocations": "The allocations, newest first. Their times are in nanoseconds since 1970.",
	},
})

type allocationList struct {
	ID          string       `tfsdk:"id"`
	Namespace   string       `tfsdk:"namespace"`
	Prefix      string       `tfsdk:"prefix"`
	Filter      string       `tfsdk:"filter"`
	Allocations []allocation `tfsdk:"allocations"`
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
	Results: map[string]string{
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
