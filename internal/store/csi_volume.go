package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const needsCSIWrite = `csi-write-volume, and plugin { policy = "read" },`

// The two stores of CSI volumes. One has the plugin create and delete the disk, and the other only tells Nomad of it.
var (
	CreatedCSIVolumes    Store[CSIVolume] = csiVolumes{ownsDisk: true}
	RegisteredCSIVolumes Store[CSIVolume] = csiVolumes{}
)

// A CSIVolume is what is asked for, and what has come of it.
type CSIVolume struct {
	CSIRequest
	CSIStatus
	// Unsized means that the configuration names no size, so that those of the request are only what Nomad has.
	Unsized bool `json:"-"`
}

// A CSIRequest has no access mode of its own, which Nomad would take for that of a claim.
type CSIRequest struct {
	ID, Namespace, Name, PluginID, ExternalID, SnapshotID, CloneID string

	RequestedCapacityMin, RequestedCapacityMax Size
	RequestedCapabilities                      []Capability
	RequestedTopologies                        *TopologyRequest
	MountOptions                               *MountOptions
	Secrets, Parameters, Context               map[string]string
}

// A CSIStatus is never sent.
type CSIStatus struct {
	PluginHealth
	Capacity                  Size
	Schedulable               bool
	Provider, ProviderVersion string
	// Topologies may hold empty ones.
	Topologies []Topology

	// A claim whose allocation is gone is only in these keys.
	ReadAllocs, WriteAllocs map[string]*struct{}
	Allocations             Claims
}

// PluginHealth counts a plugin's instances.
type PluginHealth struct {
	ControllerRequired                                                   bool
	ControllersHealthy, ControllersExpected, NodesHealthy, NodesExpected int64
}

// MountOptions show a placeholder for all their flags.
type MountOptions struct {
	FSType     string
	MountFlags []string
}

// A TopologyRequest says where a volume has to be reachable, and where it had better be.
type TopologyRequest struct{ Required, Preferred []Topology }

// A Topology is a place, in the plugin's terms.
type Topology struct{ Segments map[string]string }

// Mount is never nil.
func (v CSIVolume) Mount() MountOptions { return *cmp.Or(v.MountOptions, &MountOptions{}) }

// Placement is never nil.
func (v CSIVolume) Placement() TopologyRequest {
	return *cmp.Or(v.RequestedTopologies, &TopologyRequest{})
}

// Claims are in the order of their IDs.
func (v CSIVolume) Claims() (claims Claims) {
	ids := slices.Concat(slices.Collect(maps.Keys(v.ReadAllocs)), slices.Collect(maps.Keys(v.WriteAllocs)))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		claim := Claim{ID: id}
		if at := slices.IndexFunc(v.Allocations, func(c Claim) bool { return c.ID == id }); at >= 0 {
			claim = v.Allocations[at]
		}
		claims = append(claims, claim)
	}
	return claims
}

type csiVolumes struct{ ownsDisk bool }

func (csiVolumes) Describe(key ObjectKey) string {
	return fmt.Sprintf("CSI volume %q in namespace %q", key.Name, key.Namespace)
}

func (csiVolumes) Origin(ObjectKey) Provenance { return Created }

func csiPath(key ObjectKey) string { return "/v1/volume/csi/" + url.PathEscape(key.Name) }

func (csiVolumes) Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[CSIVolume], error) {
	if CheckPathSegment(key.Name) != nil {
		return nil, nil
	}
	return Read[CSIVolume](ctx, client, key, cluster.Request{Path: csiPath(key), Namespace: key.Namespace, Needs: "csi-read-volume"})
}

func (s csiVolumes) Create(ctx context.Context, client cluster.Client, key ObjectKey, value CSIVolume) (*Object[CSIVolume], error) {
	return s.put(ctx, client, key, value)
}

func (s csiVolumes) Update(
	ctx context.Context, client cluster.Client, live *Object[CSIVolume], value CSIVolume,
) (*Object[CSIVolume], error) {
	// While the volume is in use, Nomad takes no options for a change from empty ones. It tells two empty topology requests apart too.
	value.MountOptions, value.RequestedTopologies = new(value.Mount()), live.Value.RequestedTopologies
	// Older releases erase a context that is left out, and the plugin may need it to mount the disk.
	if s.ownsDisk || len(value.Context) == 0 {
		value.Context = live.Value.Context
	}
	stored, err := s.put(ctx, client, live.Key, value)
	if !errors.Is(err, cluster.ErrInUse) {
		return stored, err
	}
	switch now, _ := s.Get(ctx, client, live.Key); {
	case now == nil:
		return nil, err
	case now.Stamp.CreateIndex != live.Stamp.CreateIndex:
		return nil, ErrChanged
	case len(now.Value.Claims()) > 0:
		return nil, now.Value.Claims().blockedUpdate("the mount options, or the capability that a job has,")
	}
	// The last claim may have ended since. Waiting longer is no use: a volume that was written with an access mode is refused for good.
	return s.put(ctx, client, live.Key, value)
}

// put can be repeated: Nomad takes a second one for an update, and a plugin has to give the same disk for the same name.
func (s csiVolumes) put(ctx context.Context, client cluster.Client, key ObjectKey, value CSIVolume) (*Object[CSIVolume], error) {
	path := csiPath(key)
	if s.ownsDisk {
		path, value.ExternalID = path+"/create", ""
	}
	request := cluster.Request{
		Method: http.MethodPut, Path: path, Namespace: key.Namespace, Needs: needsCSIWrite, Repeat: cluster.Freely, Slow: pluginTime,
		Body:    struct{ Volumes []CSIRequest }{[]CSIRequest{value.CSIRequest}},
		Secrets: slices.AppendSeq(slices.Clone(value.Mount().MountFlags), maps.Values(value.Secrets)),
	}
	answer, err := cluster.Call[struct{ Volumes []CSIVolume }](ctx, client, request)
	if err != nil {
		return nil, err
	}
	stored, err := s.Get(ctx, client, key)
	if stored != nil {
		return stored, nil
	}
	if len(answer.Volumes) == 1 {
		value = answer.Volumes[0]
	}
	return &Object[CSIVolume]{Key: key, Value: value, Unconfirmed: cmp.Or(err, ErrChanged)}, nil
}

// A ListedCSIVolume has the modes only while a job has claimed it.
type ListedCSIVolume struct {
	PluginHealth
	Capability
	ID, Namespace, Name, ExternalID, PluginID, Provider string
	Schedulable                                         bool
	CreateIndex                                         uint64
}

// ListCSIVolumes gives the newest first. A node has those that its allocations use.
func ListCSIVolumes(ctx context.Context, client cluster.Client, namespace, plugin, node string) ([]ListedCSIVolume, error) {
	volumes, err := cluster.List(ctx, client, cluster.Request{
		Path: "/v1/volumes", Namespace: namespace, Query: query("type", "csi", "node_id", node), Needs: "csi-list-volume",
	}, func(v ListedCSIVolume) string { return v.ID + "@" + v.Namespace })
	// Nomad finds nothing if it is given both a plugin and all namespaces.
	volumes = slices.DeleteFunc(volumes, func(v ListedCSIVolume) bool { return plugin != "" && v.PluginID != plugin })
	return newestFirst(volumes, func(v ListedCSIVolume) (uint64, string) { return v.CreateIndex, v.ID + "@" + v.Namespace }), err
}
