package workload

import (
	"cmp"
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// ServicesDataSource is nomad_services.
var ServicesDataSource = generic.NewLookup(generic.Lookup[serviceList]{
	Name: "services", Description: "Lists the services that have `provider = \"nomad\"`.", Read: readServices,
	Attributes: map[string]schema.Attribute{"namespace": generic.Optional(aboutNamespace)},
	Results: generic.Results{
		"services":           "The services, in the order of their namespaces and names.",
		"services.name":      "The service's name.",
		"services.namespace": "The service's namespace.",
		"services.tags":      "The tags of all the service's instances, in alphabetical order.",
	},
})

type serviceList struct {
	Namespace string              `tfsdk:"namespace"`
	Services  []registrationModel `tfsdk:"services"`
}

type registrationModel struct {
	Name      string   `tfsdk:"name"`
	Namespace string   `tfsdk:"namespace"`
	Tags      []string `tfsdk:"tags"`
}

func readServices(ctx context.Context, client cluster.Client, m *serviceList) (*notice.Notice, error) {
	listed, err := store.ListServices(ctx, client, m.Namespace)
	for _, s := range listed {
		m.Services = append(m.Services, registrationModel(s))
	}
	return nil, err
}

// ServiceDataSource is nomad_service.
var ServiceDataSource = generic.NewLookup(generic.Lookup[serviceLookup]{
	Name: "service", Read: readService,
	Description: "Reads where a service with `provider = \"nomad\"` runs. A service that does not run gives an empty `registrations`. " +
		"To read those of a job in the same apply, depend on it, and set its `detach` to `false`.",
	Attributes: map[string]schema.Attribute{
		"service_name": generic.Needed("The service's name."),
		"namespace":    generic.Defaulted("The service's namespace. Default: `default`."),
		"filter":       generic.Optional(generic.AboutFilter),
		"choose":       generic.Optional("`NUMBER|KEY` picks that many registrations, and the same ones for the same key."),
	},
	Results: generic.Results{}.WithNested("registrations", "The service's instances, in the order of their IDs, or as `choose` picks them.",
		generic.Results{
			"id": "The registration's ID.", "namespace": "The instance's namespace.", "address": "The instance's address.",
			"port": "The instance's port, or 0.", "tags": "The instance's tags.",
			"job_id": "The ID of the instance's job.", "alloc_id": "The ID of the instance's allocation.",
			"node_id": "The ID of the instance's node.", "datacenter": "The node's datacenter.",
			"create_index": "The Raft index at which the instance was registered.",
			"modify_index": "The Raft index of the registration's last change.",
		}),
})

type serviceLookup struct {
	Name          string               `tfsdk:"service_name"`
	Namespace     string               `tfsdk:"namespace"`
	Filter        string               `tfsdk:"filter"`
	Choose        string               `tfsdk:"choose"`
	Registrations []listedRegistration `tfsdk:"registrations"`
}

type listedRegistration struct {
	ID          string   `tfsdk:"id"`
	Namespace   string   `tfsdk:"namespace"`
	Address     string   `tfsdk:"address"`
	Port        int      `tfsdk:"port"`
	Tags        []string `tfsdk:"tags"`
	JobID       string   `tfsdk:"job_id"`
	AllocID     string   `tfsdk:"alloc_id"`
	NodeID      string   `tfsdk:"node_id"`
	Datacenter  string   `tfsdk:"datacenter"`
	CreateIndex uint64   `tfsdk:"create_index"`
	ModifyIndex uint64   `tfsdk:"modify_index"`
}

func readService(ctx context.Context, client cluster.Client, m *serviceLookup) (*notice.Notice, error) {
	m.Namespace = cmp.Or(m.Namespace, api.DefaultNamespace)
	listed, err := store.ListRegistrations(ctx, client, store.ObjectKey{Name: m.Name, Namespace: m.Namespace}, m.Filter, m.Choose)
	for _, r := range listed {
		m.Registrations = append(m.Registrations, listedRegistration{
			r.ID, r.Namespace, r.Address, r.Port, r.Tags, r.JobID, r.AllocID, r.NodeID, r.Datacenter, r.CreateIndex, r.ModifyIndex,
		})
	}
	return nil, err
}
