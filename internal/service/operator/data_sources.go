package operator

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// SchedulerDataSource is nomad_scheduler_config.
var SchedulerDataSource = generic.NewLookup(generic.Lookup[schedulerLookup]{
	Name: "scheduler_config", Description: "Reads the scheduler's configuration.", Read: readScheduler,
	Results: generic.Results{
		"id":                              generic.AboutFixedID,
		"scheduler_algorithm":             "How allocations are placed: `binpack` or `spread`.",
		"memory_oversubscription_enabled": "Whether tasks may have a `memory_max`.",
		nodeLimit:                         aboutNodeLimit,
		"preemption_config": "Whether each kind of scheduler may evict allocations, " +
			"under keys such as `batch_scheduler_enabled`.",
	},
})

type schedulerLookup struct {
	store.SchedulerConfig
	ID               string
	PreemptionConfig map[string]*bool
}

func readScheduler(ctx context.Context, client cluster.Client, m *schedulerLookup) (*notice.Notice, error) {
	c, err := generic.Find(ctx, client, store.Scheduler, store.ObjectKey{})
	c.SchedulerAlgorithm = cmp.Or(c.SchedulerAlgorithm, defaultAlgorithm)
	c.NodeLimitForFeasibilityChecks = new(nodeLimitOf(c))
	*m = schedulerLookup{c, "nomad-scheduler-configuration", preemptionSwitches(cmp.Or(c.PreemptionConfig, &api.PreemptionConfig{}))}
	return nil, err
}

// RegionsDataSource is nomad_regions.
var RegionsDataSource = generic.NewLookup(generic.Lookup[regionList]{
	Name: "regions", Description: "Lists the regions that the servers know.", Read: readRegions,
	Results: generic.Results{"id": generic.AboutFixedID, "regions": "The regions' names, in alphabetical order."},
})

type regionList struct {
	ID      string
	Regions []string
}

func readRegions(ctx context.Context, client cluster.Client, m *regionList) (_ *notice.Notice, err error) {
	m.ID = client.Cluster().Address() + "/regions"
	m.Regions, err = client.Regions(ctx)
	slices.Sort(m.Regions)
	return nil, err
}

// ServersDataSource is nomad_servers.
var ServersDataSource = generic.NewLookup(generic.Lookup[serverList]{
	Name: "servers", Description: "Lists the region's servers as the leader sees them, also while some are unhealthy.", Read: readServers,
	Results: generic.Results{
		"id":                generic.AboutFixedID,
		"healthy":           "Whether all servers are healthy.",
		"failure_tolerance": "How many more voters may fail before the region has no leader.",
	}.WithNested("servers", "The servers, in the order of their names.", generic.Results{
		"id":      "The server's ID in Raft.",
		"name":    "The server's name with its region, as in `NAME.global`.",
		"address": "The IP address and port at which the other servers reach it.",
		"version": "The version of Nomad that the server runs.",
		"healthy": "Whether the server is alive, and keeps up with the leader.",
		"voter":   "Whether the server votes in elections.",
		"leader":  "Whether the server is the leader.",
	}),
})

type serverList struct {
	cluster.Health
	ID string
}

func readServers(ctx context.Context, client cluster.Client, m *serverList) (*notice.Notice, error) {
	health, err := client.Health(ctx)
	*m = serverList{health, "nomad-servers"}
	return nil, err
}
