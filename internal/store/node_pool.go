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
)

// DefaultNodeIdentityTTL is what Nomad makes of zero.
const DefaultNodeIdentityTTL = Duration(24 * time.Hour)

// NodePools is their store.
var NodePools Store[NodePool] = Named[NodePool]{
	Noun: "node pool", Route: "/v1/node/pool", ReadNeeds: "read on the node pool", WriteNeeds: "write and delete on the node pool",
	Origins: map[string]Provenance{api.NodePoolAll: ReadOnly, api.NodePoolDefault: ReadOnly},
	Vary: func(p NodePool) NodePool {
		p.Description = variant(p.Description)
		return p
	},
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
