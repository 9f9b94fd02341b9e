package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// DefaultNodeIdentityTTL is what Nomad makes of zero.
const DefaultNodeIdentityTTL = Duration(24 * time.Hour)

// NodePools is their store.
var NodePools Store[NodePool] = nodePools{Named[NodePool]{
	Noun: "node pool", Route: "/v1/node/pool", ReadNeeds: "read on the node pool", WriteNeeds: "write and delete on the node pool",
	Origins: map[string]Provenance{api.NodePoolAll: ReadOnly, api.NodePoolDefault: ReadOnly},
	Text:    func(p *NodePool) *string { return &p.Description },
}}

// nodePools allow for clients, each of which makes its pool as it joins, and keeps Nomad from deleting that pool.
type nodePools struct{ Named[NodePool] }

func (nodePools) IsUnset(p NodePool) bool {
	schedules := p.SchedulerConfiguration != nil && *p.SchedulerConfiguration != api.NodePoolSchedulerConfiguration{}
	hasOwnTTL := p.NodeIdentityTTL != 0 && p.NodeIdentityTTL != DefaultNodeIdentityTTL
	return p.Description == "" && len(p.Meta) == 0 && !schedules && !hasOwnTTL
}

// Delete only drops the settings of a pool that has nodes.
func (n nodePools) Delete(ctx context.Context, client cluster.Client, live *Object[NodePool]) error {
	err := n.Named.Delete(ctx, client, live)
	if !errors.Is(err, cluster.ErrHasNodes) {
		return err
	}
	unset := NodePool{Name: live.Value.Name}
	if live.Value.NodeIdentityTTL != 0 {
		unset.NodeIdentityTTL = DefaultNodeIdentityTTL
	}
	if _, err := n.Update(ctx, client, live, unset); err != nil {
		return err
	}
	return Caveat{notice.New("Nomad keeps the node pool", "Nomad keeps %s while it has nodes, even nodes that are down. Its settings "+
		`were dropped. To delete it once Nomad has collected those nodes, run "nomad node pool delete %s".`,
		n.Describe(live.Key), live.Key.Name)}
}

// A NodePool without a NodeIdentityTTL keeps the live one. Before 1.11, Nomad has none.
type NodePool struct {
	Name, Description      string
	Meta                   map[string]string
	NodeIdentityTTL        Duration `json:",omitzero"`
	SchedulerConfiguration *api.NodePoolSchedulerConfiguration
}

// ListNodePools gives those that the token may read, in the order of their names.
func ListNodePools(ctx context.Context, client cluster.Client, prefix, filter string) ([]NodePool, error) {
	return cluster.List(ctx, client, cluster.Request{Path: "/v1/node/pools", Query: query("prefix", prefix, "filter", filter)},
		func(p NodePool) string { return p.Name })
}

// A Duration is sent in nanoseconds. Nomad answers with those, or with a text.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// UnmarshalJSON takes "" for zero.
func (d *Duration) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*time.Duration)(d))
	}
	parsed, err := time.ParseDuration(cmp.Or(text, "0"))
	*d = Duration(parsed)
	return err
}

var nodePoolName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// CheckNodePoolName refuses what Nomad would.
func CheckNodePoolName(name string) error {
	if len(name) > maxNameLength || !nodePoolName.MatchString(name) {
		return errors.New("must be 1 to 128 letters, digits, hyphens and underscores")
	}
	return nil
}
