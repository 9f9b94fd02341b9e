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
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// ServicesDataSource is nomad_services.
var ServicesDataSource = generic.NewLookup(generic.Lookup[serviceList]{
	Name: "services", Description: "Lists the services that have `provider = \"nomad\"`.", Read: readServices,
	Attributes: map[string]schema.Attribute{"namespace": tfschema.PlainString(aboutNamespace)},
	Results: generic.Results{
		"services":           "The services, in the order of their namespaces and names.",
		"services.name":      "The service's name.",
		"services.namespace": "The service's namespace.",
		"services.tags":      "The tags of all the service's instances, in alphabetical order.",
	},
})

type serviceList struct {
	Namespace string
	Services  []store.Registration
}

func readServices(ctx context.Context, client cluster.Client, m *serviceList) (_ *notice.Notice, err error) {
	m.Services, err = store.ListServices(ctx, client, m.Namespace)
	return nil, err
}

// ServiceDataSource is nomad_service.
var ServiceDataSource = generic.NewLookup(generic.Lookup[serviceLookup]{
	Name: "service", Read: readService,
	Description: "Reads where a service with `provider = \"nomad\"` runs. A service that does not run gives an empty `registrations`. " +
		"To read those of a job in the same apply, depend on it, and set its `detach` to `false`.",
	Attributes: map[string]schema.Attribute{
		"service_name": tfschema.RequiredString("The service's name."),
		"namespace":    generic.Defaulted("The service's namespace. Default: `default`."),
		"filter":       tfschema.PlainString(generic.AboutFilter),
		"choose":       tfschema.PlainString("`NUMBER|KEY` picks that many registrations, and the same ones for the same key."),
		"read_checks": tfschema.PlainBool("Whether to ask each instance's node for the results of its checks, which gives `status` and " +
			"`checks`. That takes a request for each allocation. Default: `false`."),
	},
	Results: generic.Results{}.WithNested("registrations", "The service's instances, in the order of their IDs, or as `choose` picks them.",
		generic.Results{
			"id": "The registration's ID.", "namespace": "The instance's namespace.", "address": "The instance's address.",
			"port": "The instance's port, or 0.", "tags": "The instance's tags.",
			"job_id": "The ID of the instance's job.", "alloc_id": "The ID of the instance's allocation.",
			"node_id": "The ID of the instance's node.", "datacenter": "The node's datacenter.",
			"create_index": "The Raft index at which the instance was registered.",
			"modify_index": "The Raft index of the registration's last change.",
			"status": "The worst status of the instance's checks: `failure`, `pending` or `success`, which is also that of an instance " +
				"without checks. `unknown` if its node has not answered within 6 seconds. Null without `read_checks`.",
		}.WithNested("checks", "The last result of each of the instance's checks, in the order of their names. Empty without `read_checks`.",
			generic.Results{
				"name": "The check's name.", "status": "The result: `success`, `failure`, or `pending` before the check's first run.",
				"mode":        "`readiness` for a check with `on_update = \"ignore\"`, and otherwise `healthiness`.",
				"status_code": "The status of an HTTP check's answer, or 0.",
			})),
})

type serviceLookup struct {
	ServiceName, Namespace, Filter, Choose string
	ReadChecks                             bool
	Registrations                          []store.Instance
}

func readService(ctx context.Context, client cluster.Client, m *serviceLookup) (_ *notice.Notice, err error) {
	m.Namespace = cmp.Or(m.Namespace, api.DefaultNamespace)
	service := store.ObjectKey{Name: m.ServiceName, Namespace: m.Namespace}
	m.Registrations, err = store.ListRegistrations(ctx, client, service, m.Filter, m.Choose)
	if err == nil && m.ReadChecks {
		err = store.ReadChecks(ctx, client, m.Registrations)
	}
	return nil, err
}
