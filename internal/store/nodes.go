package store

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const needsNodeRead = `node { policy = "read" }`

// A NodeQuery selects nodes, and what is told of them.
type NodeQuery struct {
	Prefix, Filter string
	OS, Resources  bool
}

// ListNodes gives the newest first.
func ListNodes(ctx context.Context, client cluster.Client, q NodeQuery) ([]api.NodeListStub, error) {
	nodes, err := listByUUID(ctx, client, cluster.Request{
		Path: "/v1/nodes", Needs: needsNodeRead,
		Query: query("filter", q.Filter, "os", strconv.FormatBool(q.OS), "resources", strconv.FormatBool(q.Resources)),
	}, q.Prefix, func(n api.NodeListStub) string { return n.ID })
	return newestFirst(nodes, func(n api.NodeListStub) (uint64, string) { return n.CreateIndex, n.ID }), err
}

// FindNode is nil only if there is no such node.
func FindNode(ctx context.Context, client cluster.Client, id string) (*api.Node, error) {
	if !cluster.IsUUID(id) {
		return nil, nil
	}
	return cluster.Find[api.Node](ctx, client, cluster.Request{Path: "/v1/node/" + strings.ToLower(id), Needs: needsNodeRead})
}

// NodeIsGone is true only on Nomad's own word, which takes a token that may read nodes.
func NodeIsGone(ctx context.Context, client cluster.Client, id string) bool {
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{Path: "/v1/node/" + url.PathEscape(id), Needs: needsNodeRead})
	return errors.Is(err, cluster.ErrNotFound)
}
