package store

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
	case slices.ContainsFunc(v.Constraints, func(c HostConstraint) bool { return strings.HasPrefix(c.Operand, "distinct_") }):
		return errors.New("a host volume takes no distinct_hosts or distinct_property constraint: " +
			"those of one name are always on different nodes")
	}
	return checkCapabilities(v.RequestedCapabilities)
}

// CreatedHostObstacles replace a volume only for another node, as in the official provider.
func CreatedHostObstacles(before, after HostVolume) []Obstacle {
	found := hostObstacles(before, after)
	found.replace(after.NodeID != "" && before.NodeID != after.NodeID, "node_id")
	found.refuse(after.NodePool != "" && before.NodePool != after.NodePool, "node_pool", "cannot be changed from %q", before.NodePool)
	found.refuse(!slices.Equal(before.Constraints, after.Constraints), "constraint", "cannot be changed, since it only chose the node")
	staysBuiltIn := before.PluginID == builtInPlugin && after.PluginID == builtInPlugin
	found.refuse(staysBuiltIn && !maps.Equal(before.Parameters, after.Parameters), "parameters",
		"cannot be changed: mkdir applies them only to a new folder")
	// A folder has no size that could shrink.
	if before.CapacityBytes > 0 {
		found.shrinking(before.sizes(), after.sizes())
	}
	return found
}

// RegisteredHostObstacles never replace one.
func RegisteredHostObstacles(before, after HostVolume) []Obstacle {
	found := hostObstacles(before, after)
	found.fixed("node_id", before.NodeID, after.NodeID)
	return found
}

func hostObstacles(before, after HostVolume) (found obstacles) {
	// Nomad takes a new name, but the node then offers the volume under both.
	found.fixed("name", before.Name, after.Name)
	found.fixed("namespace", before.Namespace, after.Namespace)
	return found
}

func (v HostVolume) sizes() sizeRange {
	return sizeRange{v.RequestedCapacityMinBytes, v.RequestedCapacityMaxBytes, v.CapacityBytes}
}

// couldMean reports whether the other volume is what a create of this one could have made, on whichever node.
func (v HostVolume) couldMean(other HostVolume) bool {
	v.NodeID = ""
	if v.ID != "" {
		v.NodePool = ""
	}
	sameKind := v.PluginID == other.PluginID && v.RequestedCapacityMinBytes >= other.RequestedCapacityMinBytes
	return sameKind && len(CreatedHostObstacles(other, v)) == 0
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
		key := ObjectKey{before.ID, before.Namespace}
		if live, _ := (hostVolumes{}).Get(ctx, client, key); live != nil && len(live.Value.Allocations.Lasting()) > 0 {
			return notice.New("The volume is in use",
				"Nomad does not change %s while it is in use, by %s. The apply fails, unless it stops the job first.",
				hostVolumes{}.Describe(key), live.Value.Allocations.Lasting())
		}
		if before.PluginID != after.PluginID {
			return notice.New("Another plugin takes the volume over",
				"Nomad has plugin %q make %s under its old ID, and does not tell %q. "+
					"Unless both keep it in the same place, jobs then find it empty, and the old data stays in %s.",
				after.PluginID, hostVolumes{}.Describe(key), before.PluginID, before.HostPath)
		}
	case after.NodeID == "":
		if others, _ := namesakes(ctx, client, ObjectKey{after.Name, after.Namespace}); len(others) > 0 {
			return notice.New("Another node has a volume of this name", "Nomad already has a host volume named %q, such as %s on node %s. "+
				"Apply makes a new, empty one on a node that has none, and fails without such a node. If you mean that one, import it.",
				after.Name, others[0].ID, others[0].NodeID)
		}
	}
	return nil
}
