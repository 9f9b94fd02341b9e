package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const gib = Size(1 << 30)

// named gives each obstacle's argument, with a star for one that replaces the volume.
func named(found []Obstacle) string {
	var names []string
	for _, obstacle := range found {
		names = append(names, obstacle.Argument+map[bool]string{true: "*"}[obstacle.Replaces])
	}
	return strings.Join(names, " ")
}

func zones(names ...string) *TopologyRequest {
	request := &TopologyRequest{}
	for _, name := range names {
		request.Required = append(request.Required, Topology{map[string]string{"zone": name}})
	}
	return request
}

func TestCSIObstacles(t *testing.T) {
	before := CSIVolume{CSIStatus: CSIStatus{Capacity: 4 * gib}, CSIRequest: CSIRequest{
		ID: "data", Name: "disk", PluginID: "p", SnapshotID: "s", RequestedCapacityMin: 2 * gib, RequestedCapacityMax: 8 * gib,
		RequestedTopologies: zones("a", "b"),
		Parameters:          map[string]string{"a": "b"}, Context: map[string]string{"a": "b"},
	}}
	for name, c := range map[string]struct {
		edit func(*CSIVolume)
		want string
	}{
		"nothing":                   {func(*CSIVolume) {}, ""},
		"growth":                    {func(v *CSIVolume) { v.RequestedCapacityMin = 8 * gib }, ""},
		"a minimum within the size": {func(v *CSIVolume) { v.RequestedCapacityMin = 3 * gib }, ""},
		"a maximum at the size":     {func(v *CSIVolume) { v.RequestedCapacityMax = 4 * gib }, ""},
		"no maximum":                {func(v *CSIVolume) { v.RequestedCapacityMax = 0 }, ""},
		"another context":           {func(v *CSIVolume) { v.Context = map[string]string{"a": "c"} }, ""},
		"secrets and mount options": {func(v *CSIVolume) {
			v.Secrets, v.MountOptions = map[string]string{"a": "b"}, &MountOptions{FSType: "xfs"}
		}, ""},
		"a lower minimum":          {func(v *CSIVolume) { v.RequestedCapacityMin-- }, "capacity_min"},
		"a maximum below the size": {func(v *CSIVolume) { v.RequestedCapacityMax = 4*gib - 1 }, "capacity_max"},
		"no sizes":                 {func(v *CSIVolume) { v.Unsized = true }, "capacity_min"},
		"a name and no parameters": {func(v *CSIVolume) { v.Name, v.Parameters = "other", nil }, "name parameters"},
		"no context":               {func(v *CSIVolume) { v.Context = nil }, "context"},
		"no snapshot and no topology": {
			func(v *CSIVolume) { v.SnapshotID, v.RequestedTopologies = "", nil }, "snapshot_id topology_request",
		},
		"another source and zone": {
			func(v *CSIVolume) { v.SnapshotID, v.CloneID, v.RequestedTopologies = "t", "c", zones("b") },
			"snapshot_id* clone_id* topology_request*",
		},
		"zones in another order": {func(v *CSIVolume) { v.RequestedTopologies = zones("b", "a") }, "topology_request"},
		"another identity": {
			func(v *CSIVolume) { v.ID, v.Namespace, v.PluginID, v.ExternalID = "a", "b", "c", "d" },
			"volume_id* namespace* plugin_id* external_id*",
		},
	} {
		after := before
		c.edit(&after)
		if got := named(CSIObstacles(before, after)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHostObstacles(t *testing.T) {
	before := HostVolume{
		Name: "data", PluginID: "lvm", NodeID: "n", NodePool: "p", RequestedCapacityMinBytes: gib, RequestedCapacityMaxBytes: 8 * gib,
		CapacityBytes: 2 * gib,
	}
	for name, c := range map[string]struct {
		edit                func(*HostVolume)
		created, registered string
	}{
		"growth":                    {func(v *HostVolume) { v.RequestedCapacityMinBytes, v.CapacityBytes = 4*gib, 4*gib }, "", ""},
		"parameters, but not mkdir": {func(v *HostVolume) { v.Parameters = map[string]string{"a": "b"} }, "", ""},
		"any pool":                  {func(v *HostVolume) { v.NodePool = "" }, "", ""},
		"name and namespace":        {func(v *HostVolume) { v.Name, v.Namespace = "a", "b" }, "name namespace", "name namespace"},
		"another node":              {func(v *HostVolume) { v.NodeID = "m" }, "node_id*", "node_id"},
		"placement": {func(v *HostVolume) {
			v.PluginID, v.NodePool, v.Constraints = "a", "b", []HostConstraint{{}}
		}, "node_pool constraint", ""},
		"less of each size": {func(v *HostVolume) {
			v.RequestedCapacityMinBytes, v.RequestedCapacityMaxBytes, v.CapacityBytes = 1, gib, gib
		}, "capacity_min capacity_max", ""},
	} {
		after := before
		c.edit(&after)
		if got, want := named(CreatedHostObstacles(before, after))+"|"+named(RegisteredHostObstacles(before, after)), c.created+"|"+
			c.registered; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestVolumeChecks(t *testing.T) {
	some := []Capability{{}}
	csi := func(r CSIRequest) error { return CheckCSIVolume(CSIVolume{CSIRequest: r}) }
	for cause, err := range map[string]error{
		"<nil>": errors.Join(csi(CSIRequest{RequestedCapabilities: some, RequestedCapacityMin: 1}),
			CheckHostVolume(HostVolume{RequestedCapabilities: some})),
		"needs at least one cap":   csi(CSIRequest{}),
		"at least one capability":  CheckHostVolume(HostVolume{}),
		"not from both":            csi(CSIRequest{SnapshotID: "a", CloneID: "b"}),
		"less than the capacity_m": csi(CSIRequest{RequestedCapacityMin: 2, RequestedCapacityMax: 1}),
		"entry in segments":        csi(CSIRequest{RequestedTopologies: &TopologyRequest{Preferred: []Topology{{}}}}),
		"needs a capacity_max":     CheckHostVolume(HostVolume{RequestedCapacityMinBytes: 1}),
		"distinct_hosts":           CheckHostVolume(HostVolume{Constraints: []HostConstraint{{Operand: "distinct_hosts"}}}),
		`hold a "/"`:               CheckPathSegment("a/delete"),
	} {
		if !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func TestSize_TextIsExact(t *testing.T) {
	for text, want := range map[string]string{
		"1GiB": "1.0 GiB", "10GB": "10 GB", "123GB": "123 GB", "1500 MiB": "1500 MiB", "1025": "1025 B", "": "0 B",
	} {
		if size, err := ParseSize(text); err != nil || size.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, size, err, want)
		}
	}
	for _, text := range []string{"-1GB", "big", "9EiB", "1 GiBs"} {
		if size, err := ParseSize(text); err == nil {
			t.Errorf("%q: got %s, want an error", text, size)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		size := Size(random.Int64N(1<<20) * []int64{1, 1000, 1024, 1e6, 1 << 20, 1e9, 1 << 30}[random.IntN(7)])
		if back, err := ParseSize(size.String()); back != size {
			t.Fatalf("%d is written as %q, which is %d: %v", size, size, back, err)
		}
	}
}

func TestPluginHealth(t *testing.T) {
	for health, want := range map[PluginHealth]bool{
		{}:                                  false,
		{NodesHealthy: 1, NodesExpected: 1}: true,
		{NodesHealthy: 1, NodesExpected: 2}: false,
		{true, 1, 1, 0, 0}:                  true,
		{true, 0, 0, 1, 1}:                  false,
		{true, 1, 2, 1, 1}:                  false,
	} {
		if health.Healthy() != want {
			t.Errorf("%+v: want %t", health, want)
		}
	}
}

func TestAttempt_FindsOnlyWhatCameNext(t *testing.T) {
	made := attempt{name: ObjectKey{"a:b c", "shop"}, after: 7, until: 100}
	if parsed, ok := parseAttempt(made.key()); !ok || parsed != made {
		t.Fatalf("got %+v, want %+v", parsed, made)
	}
	for volume, want := range map[listedHostVolume]bool{
		{CreateIndex: 8, CreateTime: 99e9}: true, {CreateIndex: 7}: false, {CreateIndex: 8, CreateTime: 101e9}: false,
	} {
		if made.made(volume) != want {
			t.Errorf("%+v: want %t", volume, want)
		}
	}
}
