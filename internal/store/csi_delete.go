package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A plugin that is only restarting is back within this.
const pluginRestart = 30 * time.Second

// Two volumes on one disk would otherwise each leave it to the other.
var diskTurns turns[struct{}]

// Delete looks before each attempt, and never leaves a repetition to the client:
// Nomad has the plugin destroy a disk first, and only then finds it to be in use.
func (s csiVolumes) Delete(ctx context.Context, client cluster.Client, seen *Object[CSIVolume]) error {
	defer diskTurns.take(client, seen.Value.PluginID+"/"+seen.Value.ExternalID).Unlock()
	var caveat, failure error
	pace, awaitsPlugin := cluster.NewPace(client.Cluster().ReadyTimeout()), false
	err := cluster.PollAt(ctx, pace, func() (bool, error) {
		sharers, err := s.sharers(ctx, client, seen.Value)
		if err != nil {
			return true, err
		}
		gone, err := s.look(ctx, client, seen)
		if gone || err != nil {
			return true, err
		}
		caveat = s.diskKept(seen.Key, sharers)
		failure = s.deleteOnce(ctx, client, seen.Key, s.ownsDisk && len(sharers) == 0)
		switch pluginIsAway := errors.Is(failure, cluster.ErrNotReady); {
		case failure == nil:
			return true, nil
		case pluginIsAway && !awaitsPlugin:
			pace.Deadline, awaitsPlugin = time.Now().Add(min(client.Cluster().ReadyTimeout(), pluginRestart)), true
		case !pluginIsAway && !errors.Is(failure, cluster.ErrOutcomeUnknown) && !cluster.IsUnavailable(failure):
			// Nomad answers 500 for a volume that is gone already.
			if gone, _ := s.look(ctx, client, seen); !gone {
				return true, failure
			}
			return true, nil
		}
		return false, nil
	})
	if errors.Is(err, cluster.ErrTimedOut) {
		return failure
	}
	return cmp.Or(err, caveat)
}

// diskKept is nil unless another volume is on the same disk.
func (s csiVolumes) diskKept(key ObjectKey, sharers []string) error {
	if len(sharers) == 0 {
		return nil
	}
	return Caveat{notice.New("The disk was kept", "Nomad has forgotten %s, but its disk was not deleted, since %s is on it too.",
		s.Describe(key), sharers[0])}
}

// look gives an error unless the volume is gone, or may be deleted.
func (s csiVolumes) look(ctx context.Context, client cluster.Client, seen *Object[CSIVolume]) (gone bool, err error) {
	switch live, err := s.Get(ctx, client, seen.Key); {
	case live == nil:
		return err == nil, err
	case live.Stamp.CreateIndex != seen.Stamp.CreateIndex:
		return false, ErrChanged
	case len(live.Value.Claims()) > 0:
		return false, inUse(live.Value)
	}
	return false, nil
}

func (s csiVolumes) deleteOnce(ctx context.Context, client cluster.Client, key ObjectKey, withDisk bool) error {
	request := cluster.Request{
		Method: http.MethodDelete, Path: csiPath(key), Namespace: key.Namespace, Needs: needsCSIWrite, Repeat: cluster.Never,
	}
	if withDisk {
		request.Path, request.Slow = request.Path+"/delete", pluginTime
	}
	switch _, err := cluster.Call[cluster.Nothing](ctx, client.Cluster().Within(0), request); {
	case withDisk && errors.Is(err, cluster.ErrInUse):
		return notice.New("A job took the volume as it was being deleted",
			"Nomad still has %s, but had its plugin delete the disk before it noticed the job. "+
				"Stop that job, and check the disk.", s.Describe(key))
	case errors.Is(err, cluster.ErrNotReady):
		return fmt.Errorf("%w\n\nOnly its plugin can delete the disk. Start that, and put the plugin's job in the volume's depends_on. "+
			`To leave the disk behind, run "nomad volume deregister -namespace=%s %s"`, err, key.Namespace, key.Name)
	default:
		return err
	}
}

func inUse(v CSIVolume) error {
	claims, advice := v.Claims(), ""
	if slices.ContainsFunc(claims, Claim.ended) {
		advice = fmt.Sprintf(` The claim of one that has ended is stale. `+
			`Once you are sure that its node has let go of the disk, release it with `+
			`"nomad volume detach -namespace=%s %s NODE".`, v.Namespace, v.ID)
	}
	return because(cluster.ErrInUse, "The volume is claimed by %s.%s", claims, advice)
}

// sharers are the other volumes that would lose their disk with this one.
func (s csiVolumes) sharers(ctx context.Context, client cluster.Client, v CSIVolume) ([]string, error) {
	if !s.ownsDisk {
		return nil, nil
	}
	return otherCSIVolumes(ctx, client, v, func(other ListedCSIVolume) bool { return other.ExternalID == v.ExternalID })
}

// otherCSIVolumes describes those of the same plugin that match, as far as the token sees.
func otherCSIVolumes(
	ctx context.Context, client cluster.Client, v CSIVolume, matches func(ListedCSIVolume) bool,
) (names []string, err error) {
	all, err := ListCSIVolumes(ctx, client, api.AllNamespacesNamespace, v.PluginID, "")
	if cluster.IsDenied(err) {
		all, err = ListCSIVolumes(ctx, client, v.Namespace, v.PluginID, "")
	}
	for _, other := range all {
		if key := (ObjectKey{other.ID, other.Namespace}); key != (ObjectKey{v.ID, v.Namespace}) && matches(other) {
			names = append(names, csiVolumes{}.Describe(key))
		}
	}
	return names, err
}
