package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// CheckCSIVolume refuses what Nomad or any plugin would.
func CheckCSIVolume(v CSIVolume) error {
	placement := v.Placement()
	switch {
	case v.SnapshotID != "" && v.CloneID != "":
		return errors.New("a volume can come from snapshot_id or from clone_id, but not from both; remove one")
	case v.RequestedCapacityMax > 0 && v.RequestedCapacityMax < v.RequestedCapacityMin:
		return errors.New("the capacity_max is less than the capacity_min; raise it, or remove it")
	case slices.ContainsFunc(slices.Concat(placement.Required, placement.Preferred), func(t Topology) bool { return len(t.Segments) == 0 }):
		return errors.New("a topology block needs at least one entry in segments")
	}
	return checkCapabilities(v.RequestedCapabilities)
}

// CSIObstacles replace a volume where the official provider does, but not for an argument that was only left out or reordered.
func CSIObstacles(before, after CSIVolume) []Obstacle {
	var found obstacles
	origin := func(argument string, changed, omitted bool) {
		found.replace(changed && !omitted, argument)
		found.refuse(changed && omitted, argument, "cannot be removed")
	}
	found.replace(before.ID != after.ID, "volume_id")
	found.replace(before.Namespace != after.Namespace, "namespace")
	found.replace(before.PluginID != after.PluginID, "plugin_id")
	found.replace(before.ExternalID != after.ExternalID, "external_id")
	origin("snapshot_id", before.SnapshotID != after.SnapshotID, after.SnapshotID == "")
	origin("clone_id", before.CloneID != after.CloneID, after.CloneID == "")
	old, wanted := before.Placement(), after.Placement()
	changed := !sameTopologies(old.Required, wanted.Required) || !sameTopologies(old.Preferred, wanted.Preferred)
	samePlaces := sameTopologies(sorted(old.Required), sorted(wanted.Required)) &&
		sameTopologies(sorted(old.Preferred), sorted(wanted.Preferred))
	found.refuse(changed && samePlaces, "topology_request", "cannot be reordered")
	origin("topology_request", !samePlaces, len(wanted.Required)+len(wanted.Preferred) == 0)

	found.fixed("name", before.Name, after.Name)
	found.refuse(!maps.Equal(before.Parameters, after.Parameters), "parameters", "cannot be changed or removed")
	found.refuse(len(before.Context) > 0 && len(after.Context) == 0, "context", "cannot be emptied")
	found.refuse(!before.Unsized && after.Unsized, "capacity_min", "and capacity_max cannot both be removed")
	found.shrinking(before.sizes(), after.sizes())
	return found
}

func (v CSIVolume) sizes() sizeRange {
	return sizeRange{v.RequestedCapacityMin, v.RequestedCapacityMax, v.Capacity}
}

func sameTopologies(a, b []Topology) bool {
	return slices.EqualFunc(a, b, func(a, b Topology) bool { return maps.Equal(a.Segments, b.Segments) })
}

func sorted(all []Topology) []Topology {
	return slices.SortedFunc(slices.Values(all), func(a, b Topology) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

// CSIPending does not wait for a plugin that is not meant to run on any node yet.
func CSIPending(v CSIVolume) error {
	if v.Schedulable || v.NodesExpected == 0 {
		return nil
	}
	return Caveat{notice.New("The volume is not schedulable yet",
		"Nomad has %s, but no job can use it until plugin %q is healthy: %d of its %d nodes are, and %d of its %d controllers.",
		csiVolumes{}.Describe(ObjectKey{v.ID, v.Namespace}), v.PluginID, v.NodesHealthy, v.NodesExpected, v.ControllersHealthy,
		v.ControllersExpected)}
}

// ForecastCSIUpdate warns of an update that a running job stands in the way of.
func ForecastCSIUpdate(ctx context.Context, client cluster.Client, before, after *CSIVolume) *notice.Notice {
	if before == nil || after == nil {
		return nil
	}
	if sameMount(before.Mount(), after.Mount()) && holdsAll(after.RequestedCapabilities, before.RequestedCapabilities) {
		return nil
	}
	key := ObjectKey{before.ID, before.Namespace}
	if live, _ := (csiVolumes{}).Get(ctx, client, key); live != nil && len(live.Value.Claims().Lasting()) > 0 {
		return notice.New("The volume is in use",
			"Nomad changes neither the mount options of %s, nor the capability that a job has, while it is in use, by %s. "+
				"An apply that changes those fails, unless it stops the job first.",
			csiVolumes{}.Describe(key), live.Value.Claims().Lasting())
	}
	return nil
}

// ForecastCSIWrite also warns of a create that would not get a disk of its own.
func ForecastCSIWrite(ctx context.Context, client cluster.Client, before, after *CSIVolume) *notice.Notice {
	if before != nil {
		return ForecastCSIUpdate(ctx, client, before, after)
	}
	if namesakes, _ := otherCSIVolumes(ctx, client, *after,
		func(other ListedCSIVolume) bool { return other.Name == after.Name }); len(namesakes) > 0 {
		return notice.New("Two volumes would share a disk", "A plugin sees only the name, and %s has the name %q too. "+
			"Unless this plan destroys that one, choose another name.", namesakes[0], after.Name)
	}
	return nil
}

// CSIDisk names the storage provider's disk.
func CSIDisk(v CSIVolume) string {
	if v.ExternalID == "" || v.PluginID == "" {
		return ""
	}
	return fmt.Sprintf("the disk %q of plugin %q", v.ExternalID, v.PluginID)
}

func sameMount(a, b MountOptions) bool {
	return a.FSType == b.FSType && slices.Equal(a.MountFlags, b.MountFlags)
}

func holdsAll(all, some []Capability) bool {
	return !slices.ContainsFunc(some, func(c Capability) bool { return !slices.Contains(all, c) })
}
