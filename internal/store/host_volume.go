package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const (
	hostVolumeRoute  = "/v1/volume/host/"
	hostVolumesSince = "1.10"
)

// The two stores of dynamic host volumes, each a NameIndex. One has a plugin make the volume, and the other tells Nomad of a path.
var (
	CreatedHostVolumes    Store[HostVolume] = hostVolumes{verb: "create"}
	RegisteredHostVolumes Store[HostVolume] = hostVolumes{verb: "register"}
)

// A HostVolume has no PluginID if it was registered.
type HostVolume struct {
	ID                                                    string `json:",omitempty"`
	Namespace, Name, PluginID, NodePool, NodeID, HostPath string

	RequestedCapacityMinBytes, RequestedCapacityMaxBytes, CapacityBytes Size

	RequestedCapabilities []Capability
	Constraints           []HostConstraint
	Parameters            map[string]string

	State       string `json:",omitempty"`
	Allocations Claims `json:",omitempty"`
}

// A HostConstraint limits the nodes that a host volume may be placed on.
type HostConstraint struct{ LTarget, Operand, RTarget string }

type hostVolumes struct{ verb string }

func (s hostVolumes) creates() bool { return s.verb == "create" }

func (hostVolumes) Describe(key ObjectKey) string {
	return fmt.Sprintf("host volume %q in namespace %q", key.Name, key.Namespace)
}

func (hostVolumes) Origin(ObjectKey) Provenance { return Created }

func (s hostVolumes) Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[HostVolume], error) {
	if attempt, ok := parseAttempt(key); ok {
		return s.outcome(ctx, client, attempt)
	}
	if !cluster.IsUUID(key.Name) {
		return nil, nil
	}
	key.Name = strings.ToLower(key.Name)
	return Read[HostVolume](ctx, client, key, cluster.Request{
		Path: hostVolumeRoute + key.Name, Namespace: key.Namespace, Needs: "host-volume-read", Since: hostVolumesSince,
	})
}

func (s hostVolumes) Update(
	ctx context.Context, client cluster.Client, seen *Object[HostVolume], value HostVolume,
) (*Object[HostVolume], error) {
	live, err := s.Get(ctx, client, seen.Key)
	if live == nil {
		return nil, cmp.Or(err, ErrChanged)
	}
	value.ID, value.NodeID, value.NodePool = live.Value.ID, cmp.Or(value.NodeID, live.Value.NodeID), cmp.Or(value.NodePool,
		live.Value.NodePool)
	switch {
	case live.holds(value):
		return live, nil
	case len(live.Value.Allocations) > 0:
		return nil, live.Value.Allocations.blockedUpdate("a host volume")
	}
	answer, err := s.put(ctx, client, value, cluster.Freely)
	if err != nil {
		return nil, err
	}
	return s.readBack(ctx, client, cmp.Or(answer, &Object[HostVolume]{Key: live.Key, Value: value})), nil
}

// put gives Nomad's answer, if one came.
func (s hostVolumes) put(ctx context.Context, client cluster.Client, value HostVolume, repeat cluster.Repeat) (*Object[HostVolume], error) {
	answer, err := cluster.Call[struct{ Volume json.RawMessage }](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: hostVolumeRoute + s.verb, Namespace: value.Namespace, Needs: "host-volume-" + s.verb,
		Body: struct{ Volume HostVolume }{value}, Repeat: repeat, Slow: pluginTime, Since: hostVolumesSince,
	})
	var stored HostVolume
	// Through a follower, the answer lacks the indexes.
	if err != nil || json.Unmarshal(answer.Volume, &stored) != nil || stored.ID == "" {
		return nil, err
	}
	return &Object[HostVolume]{Key: ObjectKey{stored.ID, stored.Namespace}, Value: stored}, nil
}

func (s hostVolumes) readBack(ctx context.Context, client cluster.Client, written *Object[HostVolume]) *Object[HostVolume] {
	live, err := s.Get(ctx, client, written.Key)
	if live == nil {
		return &Object[HostVolume]{Key: written.Key, Value: written.Value, Unconfirmed: cmp.Or(err, ErrChanged)}
	}
	return live
}

func (s hostVolumes) Delete(ctx context.Context, client cluster.Client, live *Object[HostVolume]) error {
	key := live.Key
	switch claims, err := hostClaims(ctx, client, live.Value); {
	case err != nil:
		return err
	case !s.creates() && live.Value.PluginID != "":
		return notice.New("Refusing to delete the volume's data",
			"Plugin %q made %s, and would delete its data, which a registration must not. "+
				`Import it as a nomad_dynamic_host_volume, or forget it with "terraform state rm".`, live.Value.PluginID, s.Describe(key))
	case len(claims) > 0:
		return because(cluster.ErrInUse, "The volume is claimed by %s.", claims)
	}
	// Nomad checks the claims itself, before the plugin hears of it.
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodDelete, Path: hostVolumeRoute + key.Name, Namespace: key.Namespace, Needs: "host-volume-delete",
		Repeat: cluster.Freely, Slow: pluginTime,
	})
	if _, rejected := errors.AsType[*cluster.RejectedError](err); rejected {
		// Nomad answers 500 for a volume that is gone already.
		if now, readErr := s.Get(ctx, client, key); readErr == nil && now == nil {
			return nil
		}
	}
	if errors.Is(err, cluster.ErrNodeLost) {
		return notice.New("The volume's node is lost",
			"Nomad cannot reach node %s, so it has not deleted %s. Try again when the node is back. If it is gone for good, "+
				`run "nomad volume delete -type=host -force -namespace=%s %s", which leaves the data where it is.`,
			live.Value.NodeID, s.Describe(key), key.Namespace, key.Name)
	}
	return err
}
