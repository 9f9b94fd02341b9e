package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A host volume's name is unique only on its node, so a repeated create lands on another. Neither has it a field for a
// label. So an apply creates those of one name in turn, and takes the next that appears for the one whose answer was lost.

var nameTurns turns[namesakeNotes]

type namesakeNotes struct {
	// ours are the IDs that this apply has created.
	ours []string
	// unsettled means that the next one to appear is spoken for.
	unsettled bool
}

type listedHostVolume struct {
	ID, Name, NodeID string
	CreateIndex      uint64
	CreateTime       int64
}

// namesakes are in the order of their creation.
func namesakes(ctx context.Context, client cluster.Client, name ObjectKey) ([]listedHostVolume, error) {
	listed, err := cluster.List(ctx, client, cluster.Request{
		Path: "/v1/volumes", Namespace: name.Namespace, Query: query("type", "host", "prefix", name.Name), Needs: "host-volume-read",
		Since: hostVolumesSince,
	}, func(v listedHostVolume) string { return v.ID })
	slices.SortFunc(listed, func(a, b listedHostVolume) int { return cmp.Compare(a.CreateIndex, b.CreateIndex) })
	return slices.DeleteFunc(listed, func(v listedHostVolume) bool { return v.Name != name.Name }), err
}

func (s hostVolumes) UniqueName(v HostVolume) (thing ledger.Thing) {
	if v.Name != "" {
		thing.Name = s.Describe(ObjectKey{v.Name, v.Namespace})
	}
	thing.Anywhere = v.NodeID == ""
	if !thing.Anywhere {
		thing.Place = "node " + v.NodeID
	}
	return thing
}

func (s hostVolumes) Namesake(ctx context.Context, client cluster.Client, v HostVolume) (*Object[HostVolume], error) {
	listed, err := namesakes(ctx, client, ObjectKey{v.Name, v.Namespace})
	at := slices.IndexFunc(listed, func(other listedHostVolume) bool { return other.NodeID == v.NodeID })
	if at < 0 {
		return nil, err
	}
	live, err := s.Get(ctx, client, ObjectKey{listed[at].ID, v.Namespace})
	if live != nil && !s.creates() && live.Value.PluginID != "" {
		return nil, notice.New("Another volume is in the way", "Nomad already has %s, which plugin %q made. Choose another name, "+
			"or import it as a nomad_dynamic_host_volume.", s.UniqueName(v), live.Value.PluginID)
	}
	return live, err
}

// An attempt tells the volume that a create made from those before it, and from any that someone makes much later.
type attempt struct {
	name  ObjectKey
	after uint64
	until int64
}

// key stands in for the ID until a refresh can look.
func (a attempt) key() ObjectKey {
	return ObjectKey{fmt.Sprintf("%s%d-%d:%s", labelPrefix, a.after, a.until, a.name.Name), a.name.Namespace}
}

func parseAttempt(key ObjectKey) (a attempt, ok bool) {
	numbers, name, _ := strings.Cut(key.Name, ":")
	_, err := fmt.Sscanf(numbers, labelPrefix+"%d-%d", &a.after, &a.until)
	a.name = ObjectKey{name, key.Namespace}
	return a, err == nil
}

func (a attempt) made(v listedHostVolume) bool {
	return v.CreateIndex > a.after && (a.until == 0 || v.CreateTime < time.Unix(a.until, 0).UnixNano())
}

func (s hostVolumes) outcome(ctx context.Context, client cluster.Client, a attempt) (*Object[HostVolume], error) {
	listed, err := namesakes(ctx, client, a.name)
	if at := slices.IndexFunc(listed, a.made); at >= 0 {
		return s.Get(ctx, client, ObjectKey{listed[at].ID, a.name.Namespace})
	}
	return nil, err
}

func (s hostVolumes) Create(ctx context.Context, client cluster.Client, _ ObjectKey, value HostVolume) (*Object[HostVolume], error) {
	value.ID = ""
	turn := nameTurns.take(client, value.Name)
	defer turn.Unlock()
	if turn.notes.unsettled {
		return nil, fmt.Errorf("the answer to the create of another host volume named %q was lost, so this one was not sent; apply again",
			value.Name)
	}
	stored, err := s.createInTurn(ctx, client, value, &turn.notes)
	if stored != nil {
		turn.notes.ours = append(turn.notes.ours, stored.Key.Name)
	}
	return stored, err
}

func (s hostVolumes) createInTurn(
	ctx context.Context, client cluster.Client, value HostVolume, notes *namesakeNotes,
) (*Object[HostVolume], error) {
	try := attempt{name: ObjectKey{value.Name, value.Namespace}}
	earlier, err := namesakes(ctx, client, try.name)
	if err != nil {
		return nil, err
	}
	for _, v := range earlier {
		try.after = v.CreateIndex
		if v.NodeID == value.NodeID {
			return nil, s.exists(ObjectKey{v.ID, value.Namespace})
		}
	}
	if value.NodeID != "" {
		return s.createOnNode(ctx, client, value)
	}

	var found *Object[HostVolume]
	lost := false
	look := func(ctx context.Context) (landed bool, err error) {
		lost = true
		found, err = s.outcome(ctx, client, try)
		return found != nil, err
	}
	created, err := s.put(ctx, client, value, cluster.AfterLooking(look))
	rejected, isRejected := errors.AsType[*cluster.RejectedError](err)
	if isRejected && lost && (errors.Is(err, cluster.ErrNameTaken) || rejected.NodesHaveTheName()) {
		// The first attempt has just landed, or its plugin is still at work.
		_ = pollReplica(ctx, client, pluginTime, func() (bool, error) { return look(ctx) })
	}
	switch {
	case found != nil:
		return found, nil
	case created != nil && lost:
		return s.readBack(ctx, client, created), s.deleteCopies(ctx, client, try, created)
	case created != nil:
		return s.readBack(ctx, client, created), nil
	case isRejected && rejected.NodesHaveTheName():
		return nil, cmp.Or(s.noNodeLeft(ctx, client, value, earlier, notes.ours), err)
	case isRejected, err != nil && !cluster.MayHaveLanded(err):
		return nil, explainTakenName(err)
	}
	notes.unsettled, try.until = true, time.Now().Add(pluginTime).Unix()
	err = fmt.Errorf("Nomad may have made it, so the state keeps track of that: %w", cmp.Or(err, cluster.ErrOutcomeUnknown))
	return &Object[HostVolume]{Key: try.key(), Value: value, Unconfirmed: err}, err
}

// createOnNode can be repeated, since the node refuses a second volume of the name.
func (s hostVolumes) createOnNode(ctx context.Context, client cluster.Client, value HostVolume) (*Object[HostVolume], error) {
	created, err := s.put(ctx, client, value, cluster.Freely)
	switch {
	case created != nil:
		return s.readBack(ctx, client, created), nil
	case errors.Is(err, cluster.ErrNameTaken) && cluster.MayHaveLanded(err):
		_ = pollReplica(ctx, client, pluginTime, func() (done bool, err error) {
			created, err = s.Namesake(ctx, client, value)
			return created != nil, err
		})
		if created != nil {
			return created, nil
		}
	}
	return nil, explainTakenName(cmp.Or(err, cluster.ErrOutcomeUnknown))
}

func explainTakenName(err error) error {
	if errors.Is(err, cluster.ErrNameTaken) {
		return fmt.Errorf("%w. A name is unique on its node across all namespaces; choose another", err)
	}
	return err
}

func (s hostVolumes) exists(key ObjectKey) error {
	return &ExistsError{key,
		notice.New("The volume exists already", "Nomad has another volume of this name, %s, which this plan did not see. "+
			"Nothing was changed.", s.Describe(key))}
}

// noNodeLeft is nil if only another node can help. Otherwise the resource may mean a volume that is there already.
func (s hostVolumes) noNodeLeft(
	ctx context.Context, client cluster.Client, value HostVolume, earlier []listedHostVolume, ours []string,
) error {
	var fitting []string
	for _, v := range earlier {
		live, err := s.Get(ctx, client, ObjectKey{v.ID, value.Namespace})
		if err != nil {
			return err
		}
		if live != nil && !slices.Contains(ours, v.ID) && value.couldMean(live.Value) {
			fitting = append(fitting, v.ID)
		}
	}
	if len(fitting) == 0 {
		return nil
	}
	return &ExistsError{ObjectKey{fitting[0], value.Namespace}, notice.New("No node is left for the volume",
		"Each node that could take a host volume named %q has one: %s. If another node is about to join, "+
			"depend on a nomad_endpoint with min_nodes.", value.Name, strings.Join(fitting, ", "))}
}

// deleteCopies removes what an earlier attempt made after the look for it.
func (s hostVolumes) deleteCopies(ctx context.Context, client cluster.Client, try attempt, kept *Object[HostVolume]) error {
	listed, err := namesakes(ctx, client, try.name)
	for _, v := range listed {
		if !try.made(v) || v.ID == kept.Key.Name {
			continue
		}
		live, failure := s.Get(ctx, client, ObjectKey{v.ID, try.name.Namespace})
		if live != nil && kept.Value.couldMean(live.Value) {
			failure = s.Delete(ctx, client, live)
		}
		err = cmp.Or(err, failure)
	}
	if err != nil {
		// Not wrapped: nothing here may make the caller create it again.
		return errors.New("an answer was lost, and Nomad may have a second volume of this name, which you have to delete: " + err.Error())
	}
	return nil
}
