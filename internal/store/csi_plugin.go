package store

import (
	"context"
	"net/url"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A Plugin is a CSI plugin. A list leaves out its Version and Nodes.
type Plugin struct {
	PluginHealth
	ID, Provider, Version string
	// Nodes is by node ID.
	Nodes map[string]struct {
		Healthy           bool
		HealthDescription string
	}
	CreateIndex uint64
}

// Healthy is false of a new plugin, which reports 0 of 0.
func (h PluginHealth) Healthy() bool {
	return h.NodesHealthy >= h.NodesExpected && h.ControllersHealthy >= h.ControllersExpected &&
		h.NodesHealthy+h.ControllersHealthy > 0 && (h.ControllersHealthy > 0 || !h.ControllerRequired)
}

// FindPlugin is nil only if there is no such plugin.
func FindPlugin(ctx context.Context, client cluster.Client, id string) (*Plugin, error) {
	request := cluster.Request{Path: "/v1/plugin/csi/" + url.PathEscape(id), Needs: `plugin { policy = "read" }`}
	return cluster.Find[Plugin](ctx, client, request)
}

// ListPlugins gives the newest first.
func ListPlugins(ctx context.Context, client cluster.Client) ([]Plugin, error) {
	plugins, err := cluster.List(ctx, client,
		cluster.Request{Path: "/v1/plugins", Query: query("type", "csi"), Needs: `plugin { policy = "list" }`},
		func(p Plugin) string { return p.ID })
	return newestFirst(plugins, func(p Plugin) (uint64, string) { return p.CreateIndex, p.ID }), err
}
