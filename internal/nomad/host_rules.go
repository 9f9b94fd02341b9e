package nomad

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const builtInPlugin = "mkdir"

// CheckHostVolume refuses what Nomad would.
func CheckHostVolume(v HostVolume) error {
	switch {
	case v.RequestedCapacityMaxBytes < v.RequestedCapacityMinBytes:
		return errors.New("a host volume with a capacity_min needs a capacity_max that is at least as large")
	case slices.ContainsFunc(v.Constraints, func(c Constraint) bool { return strings.HasPrefix(c.Operand, "distinct_") }):
		return errors.New("a host volume takes no distinct_hosts or distinct_property constraint: those of one name are always on different nodes")
	}
	return checkCapabilities(v.RequestedCapabilities)
}

// CreatedHostObstacles replace a volume only for another node, as in the official provider.
func CreatedHostObstacles(before, after HostVolume) []Obstacle {
	found := hostObstacles(before, after)
	found.replace(after.NodeID != "" && before.NodeID != after.NodeID, "node_id")
	found.fixed("plugin_id", before.PluginID, after.PluginID)
	found.refuse(after.NodePool != "" && before.NodePool != after.NodePool, "node_pool", "cannot be changed from %q", before.NodePool)
	found.refuse(!slices.Equal(before.Constraints, after.Constraints), "constraint", "cannot be changed, since it only chose the node")
	found.refuse(before.PluginID == builtInPlugin && !maps.Equal(before.Parameters, after.Parameters), "parameters", "cannot be changed: mkdir applies them only to a new folder")
	found.shrinking(before.sizes(), after.sizes())
	return found
}

// RegisteredHostObstacles never replace one.
func RegisteredHostObstacles(before, after HostVolume) []Obstacle {
	found := hostObstacles(before, after)
	found.fixed("node_id", before.NodeID, after.NodeID)
	found.refuse(after.CapacityBytes < before.CapacityBytes, "capacity", "cannot go below %s: a volume does not shrink", before.CapacityBytes)
	return found
}

func hostObstacles(before, after HostVolume) (found obstacles) {
	// Nomad takes a new name, but the node then offers the volume under both.
	found.fixed("name", before.Name, after.Name)
	found.fixed("namespace", before.Namespace, after.Namespace)
	return found
}

func (v HostVolume) sizes() sizes {
	return sizes{v.RequestedCapacityMinBytes, v.RequestedCapacityMaxBytes, v.CapacityBytes}
}

// couldMean reports whether the other volume is what a create of this one could have made, on whichever node.
func (v HostVolume) couldMean(other HostVolume) bool {
	v.NodeID = ""
	if v.ID != "" {
		v.NodePool = ""
	}
	return len(CreatedHostObstacles(other, v)) == 0
}

// HostDisk names the volume's folder.
func HostDisk(v HostVolume) string {
	if v.HostPath == "" || v.NodeID == "" {
		return ""
	}
	return fmt.Sprintf("the folder %q of node %s", v.HostPath, v.NodeID)
}

// HostPending is nil once the node offers the volume.
func HostPending(v HostVolume) error {
	if v.State == string(api.HostVolumeStateReady) {
		return nil
	}
	return fmt.Errorf("the volume is %s, not ready; see the log of node %s", v.State, v.NodeID)
}

// ForecastHostWrite warns of a name that other nodes have, and of an update that a running job stands in the way of.
func ForecastHostWrite(ctx context.Context, client cluster.Client, before, after *HostVolume) *notice.Notice {
	switch {
	case after == nil:
	case before != nil:
		key := Key{before.ID, before.Namespace}
		if live, _ := (hostVolumes{}).Get(ctx, client, key); live != nil && len(live.Value.Allocations.Lasting()) > 0 {
			return notice.New("The volume is in use", "Nomad does not change %s while it is in use, by %s. The apply fails, unless it stops the job first.",
				hostVolumes{}.Describe(key), live.Value.Allocations.Lasting())
		}
	case after.NodeID == "":
		if others, _ := namesakes(ctx, client, Key{after.Name, after.Namespace}); len(others) > 0 {
			return notice.New("Another node has a volume of this name", "Nomad already has a host volume named %q, such as %s on node %s. "+
				"Apply makes a new, empty one on a node that has none, and fails without such a node. If you mean that one, import it.",
				after.Name, others[0].ID, others[0].NodeID)
		}
	}
	return nil
}
