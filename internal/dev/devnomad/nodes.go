package devnomad

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/nomad/api"
	"github.com/vmihailenco/msgpack/v5"
)

// NoHeartbeats is the configuration of a server whose simulated nodes are to stay ready.
const NoHeartbeats = `server { heartbeat_grace = "2h" }`

// QuickHeartbeats is that of a server that misses a dead machine within seconds.
const QuickHeartbeats = "server {\nmin_heartbeat_ttl = \"2s\"\nheartbeat_grace = \"6s\"\n}"

type simulatedNode struct {
	ID, SecretID, Name, Datacenter, NodePool, Status string
	Attributes, Meta                                 map[string]string
	NodeResources                                    struct{}
}

// SimulateNode registers a node that has no agent, as a client would. The server drains it like any other, and it can run nothing.
func (a *Agent) SimulateNode(ctx context.Context, name string, meta map[string]string) (id string, err error) {
	node := simulatedNode{
		ID: uuid.NewString(), SecretID: uuid.NewString(),
		Name: name, Datacenter: "dc1", NodePool: api.NodePoolDefault, Status: api.NodeStatusReady, Meta: meta,
		Attributes: map[string]string{"nomad.version": "1.7.0"},
	}
	connection, err := (&net.Dialer{}).DialContext(ctx, "tcp", a.RPCAddress())
	if err != nil {
		return "", err
	}
	defer connection.Close()
	const plainRPC = 1
	encoder := msgpack.NewEncoder(connection)
	var answer struct{ Error string }
	err = errors.Join(
		encoder.EncodeUint(plainRPC),
		encoder.Encode(struct{ ServiceMethod string }{"Node.Register"}),
		encoder.Encode(struct {
			Region string
			Node   simulatedNode
		}{"global", node}),
		msgpack.NewDecoder(connection).Decode(&answer))
	if answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return node.ID, err
}

// DrainEvents are the node's events about drains, such as "Node drain strategy set".
func (a *Agent) DrainEvents(nodeID string) (string, error) {
	node, _, err := a.API.Nodes().Info(nodeID, nil)
	if err != nil {
		return "", fmt.Errorf("reading the node: %w", err)
	}
	var events []string
	for _, event := range node.Events {
		if event.Subsystem == api.NodeEventSubsystemDrain {
			events = append(events, event.Message)
		}
	}
	return strings.Join(events, "; "), nil
}

// OneDrain is the DrainEvents of a node that was drained once, and whose deadline never moved.
const OneDrain = "Node drain strategy set; Node drain complete"

// RunningOn counts the allocations whose tasks run on the node, whether or not they are meant to.
func (a *Agent) RunningOn(nodeID string) (int, error) {
	running, _, err := a.API.Allocations().List(&api.QueryOptions{
		Namespace: "*", Filter: fmt.Sprintf(`NodeID == %q and ClientStatus == "running"`, nodeID),
	})
	return len(running), err
}

// HealthyOn gives the node of each allocation of the job that runs, is meant to, and has been found healthy. Canaries do not count.
func (a *Agent) HealthyOn(jobID string) (nodeIDs []string, err error) {
	allocations, _, err := a.API.Allocations().List(&api.QueryOptions{Namespace: "*", Filter: fmt.Sprintf("JobID == %q", jobID)})
	for _, one := range allocations {
		runs := one.ClientStatus == api.AllocClientStatusRunning && one.DesiredStatus == api.AllocDesiredStatusRun
		if status := one.DeploymentStatus; runs && status != nil && status.Healthy != nil && *status.Healthy && !status.Canary {
			nodeIDs = append(nodeIDs, one.NodeID)
		}
	}
	return nodeIDs, err
}
