package store

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const schedulerPath = "/v1/operator/scheduler/configuration"

// Scheduler is the store of the one scheduler configuration.
var Scheduler Store[SchedulerConfig] = schedulerStore{}

// A SchedulerConfig keeps the live value of each field that is nil.
type SchedulerConfig struct {
	SchedulerAlgorithm            api.SchedulerAlgorithm
	MemoryOversubscriptionEnabled bool
	PreemptionConfig              *api.PreemptionConfig `json:",omitempty"`
	NodeLimitForFeasibilityChecks *int64                `json:",omitempty"`
}

// CheckSchedulerAlgorithm refuses what Nomad would. An empty one is the default.
func CheckSchedulerAlgorithm(name string) error {
	switch api.SchedulerAlgorithm(name) {
	case "", api.SchedulerAlgorithmBinpack, api.SchedulerAlgorithmSpread:
		return nil
	}
	return errors.New(`must be "binpack" or "spread"`)
}

type schedulerStore struct{}

func (schedulerStore) Describe(ObjectKey) string   { return "the scheduler's configuration" }
func (schedulerStore) Origin(ObjectKey) Provenance { return BuiltIn }

func (schedulerStore) Get(ctx context.Context, client cluster.Client, key ObjectKey) (*Object[SchedulerConfig], error) {
	envelope, err := cluster.Call[struct{ SchedulerConfig json.RawMessage }](ctx, client, cluster.Request{
		Path: schedulerPath, Needs: `operator { policy = "read" }`,
	})
	if err != nil {
		return nil, err
	}
	return decode[SchedulerConfig](key, envelope.SchedulerConfig)
}

func (s schedulerStore) Update(
	ctx context.Context, client cluster.Client, base *Object[SchedulerConfig], value SchedulerConfig,
) (*Object[SchedulerConfig], error) {
	body, err := base.mergeOnWrite(value)
	if err != nil {
		return nil, err
	}
	answer, err := cluster.Call[struct{ Updated bool }](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: schedulerPath, Query: base.checkAndSet(), Needs: `operator { policy = "write" }`, Body: body,
		Repeat: cluster.Freely,
	})
	if err != nil {
		return nil, err
	}
	switch stored, err := s.Get(ctx, client, base.Key); {
	case err != nil && answer.Updated:
		return &Object[SchedulerConfig]{Key: base.Key, Value: value, Unconfirmed: err}, nil
	case err != nil:
		return nil, err
	case !answer.Updated && !stored.holds(value):
		// If it held, the check would have failed on our own write, whose answer was lost.
		return nil, ErrChanged
	default:
		return stored, nil
	}
}

var errAlwaysThere = errors.New("the scheduler's configuration can be neither created nor deleted")

func (schedulerStore) Create(context.Context, cluster.Client, ObjectKey, SchedulerConfig) (*Object[SchedulerConfig], error) {
	return nil, errAlwaysThere
}

func (schedulerStore) Delete(context.Context, cluster.Client, *Object[SchedulerConfig]) error {
	return errAlwaysThere
}
