package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Quotas is their store.
var Quotas Store[Quota] = quotas{Named[Quota]{
	Noun: "quota", Route: "/v1/quota", ListRoute: "/v1/quotas", NameOnlyInBody: true,
	ReadNeeds: `quota { policy = "read" }`, WriteNeeds: `quota { policy = "write" }`, Unsent: []string{"Hash"},
	Merge: func(live, body map[string]json.RawMessage) {
		body["Limits"] = withUnmodelled(live["Limits"], body["Limits"])
	},
}}

// A Quota limits what the namespaces that name it may use. Zero is no limit, and a negative number allows nothing.
type Quota struct {
	Name, Description string
	Limits            []QuotaLimit
}

// A QuotaLimit holds for one region.
type QuotaLimit struct {
	Region      string
	RegionLimit RegionLimit
}

// A RegionLimit is for all nodes, and has further ones for single pools.
type RegionLimit struct {
	Allowance
	NodePools []PoolLimit
}

// A PoolLimit holds for the nodes of one pool.
type PoolLimit struct {
	NodePool string
	Allowance
}

// An Allowance is what jobs may use together.
type Allowance struct {
	CPU, Cores, MemoryMB, MemoryMaxMB int64
	Devices                           []DeviceLimit
	Storage                           StorageLimit `json:",omitzero"`
}

// A DeviceLimit is for the devices of one name.
type DeviceLimit struct {
	Name  string
	Count int64
}

// A StorageLimit is in megabytes.
type StorageLimit struct{ VariablesMB, HostVolumesMB int64 }

// CheckQuota refuses what Nomad would.
func CheckQuota(q Quota) error {
	regions := map[string]bool{}
	for _, limit := range q.Limits {
		if regions[limit.Region] {
			return fmt.Errorf("the region %q has two limits blocks; merge them", limit.Region)
		}
		regions[limit.Region] = true
	}
	return nil
}

type quotas struct{ Named[Quota] }

// Delete first takes the quota from its namespaces. Nomad refuses otherwise, and Terraform updates them only afterwards.
func (q quotas) Delete(ctx context.Context, client cluster.Client, live *Object[Quota]) error {
	names, err := namespacesUnder(ctx, client, live.Key.Name)
	var freed []string
	for _, name := range names {
		err = withoutQuota(ctx, client, name, live.Key.Name)
		if err != nil {
			break
		}
		freed = append(freed, name)
	}
	if err == nil {
		err = q.Named.Delete(ctx, client, live)
	}
	if len(freed) == 0 {
		return err
	}
	warning := notice.New("Namespaces have lost their quota", "So that Nomad would delete %s, it was taken from the namespaces %q.",
		q.Describe(live.Key), freed)
	if err != nil {
		return errors.Join(err, warning)
	}
	return Caveat{warning}
}

func withoutQuota(ctx context.Context, client cluster.Client, namespace, quota string) error {
	live, err := Namespaces.Get(ctx, client, ObjectKey{Name: namespace})
	if live != nil && live.Value.Quota == quota {
		value := live.Value
		value.Quota = ""
		_, err = Namespaces.Update(ctx, client, live, value)
	}
	return err
}

func namespacesUnder(ctx context.Context, client cluster.Client, quota string) (names []string, err error) {
	all, err := ListNamespaces(ctx, client)
	for _, namespace := range all {
		if namespace.Quota == quota {
			names = append(names, namespace.Name)
		}
	}
	return names, err
}

// ForecastQuotaDelete names the namespaces that Delete would change.
func ForecastQuotaDelete(ctx context.Context, client cluster.Client, before, after *Quota) *notice.Notice {
	const summary = "Namespaces will lose their quota"
	if after != nil {
		return nil
	}
	switch names, err := namespacesUnder(ctx, client, before.Name); {
	case err != nil:
		return notice.New(summary,
			"To delete quota %q, apply takes it from each namespace that has it. This plan could not see which those are.", before.Name)
	case len(names) > 0:
		return notice.New(summary, "To delete quota %q, apply takes it from each namespace that still has it then. For now those are %q.",
			before.Name, names)
	}
	return nil
}
