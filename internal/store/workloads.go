package store

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// What jobs bring about. An empty namespace is the cluster's ambient one.

func listing(client cluster.Client, path, namespace, needs string, parameters url.Values) cluster.Request {
	return cluster.Request{
		Path: path, Namespace: cmp.Or(namespace, client.Cluster().Namespace(), api.DefaultNamespace), Needs: needs, Query: parameters,
	}
}

// ListAllocations gives the newest first.
func ListAllocations(ctx context.Context, client cluster.Client, namespace, prefix, filter string) ([]api.AllocationListStub, error) {
	request := listing(client, "/v1/allocations", namespace, "read-job", query("filter", filter, "task_states", "false"))
	allocations, err := listByUUID(ctx, client, request, prefix, func(a api.AllocationListStub) string { return a.ID })
	return newestFirst(allocations, func(a api.AllocationListStub) (uint64, string) { return a.CreateIndex, a.ID }), err
}

// ListDeployments gives the newest first.
func ListDeployments(ctx context.Context, client cluster.Client) ([]api.Deployment, error) {
	deployments, err := cluster.List(ctx, client, listing(client, "/v1/deployments", "", "read-job", nil), func(d api.Deployment) string {
		return d.ID
	})
	return newestFirst(deployments, func(d api.Deployment) (uint64, string) { return d.CreateIndex, d.ID }), err
}

// ListScalingPolicies gives them in the order of their targets.
func ListScalingPolicies(ctx context.Context, client cluster.Client, job, kind string) ([]api.ScalingPolicyListStub, error) {
	request := listing(client, "/v1/scaling/policies", "", "list-scaling-policies", query("job", job, "type", kind))
	return cluster.List(ctx, client, request, func(p api.ScalingPolicyListStub) string { return p.ID })
}

// A ScalingPolicy has settings in any form that the autoscaler likes.
type ScalingPolicy struct {
	api.ScalingPolicyListStub
	Min, Max int64
	Policy   map[string]any
}

// FindScalingPolicy is nil only if there is no such policy.
func FindScalingPolicy(ctx context.Context, client cluster.Client, id string) (*ScalingPolicy, error) {
	if !cluster.IsUUID(id) {
		return nil, nil
	}
	request := listing(client, "/v1/scaling/policy/"+strings.ToLower(id), "", "read-scaling-policy", nil)
	return cluster.Find[ScalingPolicy](ctx, client, request)
}

// A Registration has the tags of all its registrations.
type Registration struct {
	Name, Namespace string
	Tags            []string
}

// ListServices sorts them and their tags, which Nomad gives in no fixed order.
func ListServices(ctx context.Context, client cluster.Client, namespace string) (services []Registration, err error) {
	namespaces, err := cluster.Call[[]api.ServiceRegistrationListStub](ctx, client,
		listing(client, "/v1/services", namespace, "read-job", nil))
	for _, listed := range namespaces {
		for _, service := range listed.Services {
			services = append(services, Registration{service.ServiceName, listed.Namespace, slices.Sorted(slices.Values(service.Tags))})
		}
	}
	slices.SortFunc(services, func(a, b Registration) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return services, err
}

// ListRegistrations gives those of one service in the order of their IDs, or of Nomad's choice.
func ListRegistrations(
	ctx context.Context, client cluster.Client, service ObjectKey, filter, choose string,
) ([]Instance, error) {
	request := listing(client, "/v1/service/"+url.PathEscape(service.Name),
		service.Namespace, "read-job", query("filter", filter, "choose", choose))
	switch {
	case CheckPathSegment(service.Name) != nil:
		return nil, nil
	case choose != "":
		// Nomad would choose from each page.
		return cluster.Call[[]Instance](ctx, client, request)
	}
	return cluster.List(ctx, client, request, func(r Instance) string { return r.ID })
}
