package cluster

import (
	"context"
	"maps"
	"slices"
)

// ObjectShape is the Shape of a node's answer, which has no index.
var ObjectShape = onFirstUse(`^\s*(\{|null)`)

// A CheckResult is the last one of a check that Nomad runs itself. It lacks the check's output, which may hold secrets.
type CheckResult struct {
	Name                        string `json:"Check"`
	Service, Task, Mode, Status string
	StatusCode                  int
	// Timestamp is in Unix seconds, by the client's clock.
	Timestamp int64
}

// Checks asks an allocation's node, once. A node that is gone gives ErrBareNotFound, which is no outage of Nomad.
func (c Client) Checks(ctx context.Context, allocationID, namespace string) ([]CheckResult, error) {
	results, err := Call[map[string]CheckResult](ctx, c, Request{
		Path: "/v1/allocation/" + allocationID + "/checks", Namespace: namespace, Shape: ObjectShape(), Needs: "read-job",
		Optional: true, BareNotFound: true,
	})
	return slices.Collect(maps.Values(results)), err
}
