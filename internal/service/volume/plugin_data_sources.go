package volume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

const (
	aboutProvider        = "The name that the plugin gives itself."
	aboutProviderVersion = "The plugin's version."

	pluginWait = 20 * time.Minute
)

var aboutHealth = generic.Results{
	"controller_required":  "Whether the plugin needs a controller.",
	"controllers_healthy":  "How many of the plugin's controllers are healthy.",
	"controllers_expected": "How many controllers the plugin's jobs ask for.",
	"nodes_healthy":        "On how many nodes the plugin is healthy.",
	"nodes_expected":       "On how many nodes the plugin's jobs should run it.",
}

func withHealth(h store.PluginHealth, entry map[string]string) map[string]string {
	entry["controller_required"] = strconv.FormatBool(h.ControllerRequired)
	for name, count := range map[string]int64{
		"controllers_healthy": h.ControllersHealthy, "controllers_expected": h.ControllersExpected, "nodes_healthy": h.NodesHealthy,
		"nodes_expected": h.NodesExpected,
	} {
		entry[name] = strconv.FormatInt(count, 10)
	}
	return entry
}

// PluginDataSource is nomad_plugin.
var PluginDataSource = generic.NewLookup(generic.Lookup[pluginLookup]{
	Name:        "plugin",
	Description: "Reads a CSI plugin, and can wait for it. It fails if there is none. A volume waits for its plugin by itself.",
	Read:        readPlugin,
	Timeout:     "How long to wait. Default: `1m` for Nomad, and `20m` for the plugin.",
	Attributes: map[string]schema.Attribute{
		"plugin_id":             tfschema.RequiredString("The plugin's ID, as in its job's `csi_plugin` block.", isPluginID),
		"wait_for_registration": generic.Switch("Whether to wait until the plugin exists."),
		"wait_for_healthy": generic.Switch("Whether to wait until the plugin has at least one instance, " +
			"and all its instances are healthy."),
	},
	Results: aboutHealth.With(generic.Results{
		"id": "The same as `plugin_id`.", "plugin_provider": aboutProvider, "plugin_provider_version": aboutProviderVersion,
	}).WithNested("nodes", "The plugin on each node, in the order of the nodes' IDs.", generic.Results{
		"name":                "The node's ID, which is not its name.",
		"healthy":             "Whether the plugin is healthy on this node.",
		"healthy_description": "What Nomad says of the plugin's health on this node.",
	}),
})

type pluginLookup struct {
	store.PluginHealth
	ID, PluginID, PluginProvider, PluginProviderVersion string
	WaitForRegistration, WaitForHealthy                 bool
	Timeouts                                            timeouts.Value
	Nodes                                               []pluginNode
}

type pluginNode struct {
	Name, HealthyDescription string
	Healthy                  bool
}

func readPlugin(ctx context.Context, client cluster.Client, m *pluginLookup) (*notice.Notice, error) {
	p, err := m.await(ctx, client)
	if err != nil {
		return nil, err
	}
	m.ID, m.PluginProvider, m.PluginProviderVersion, m.PluginHealth = p.ID, p.Provider, p.Version, p.PluginHealth
	for _, id := range slices.Sorted(maps.Keys(p.Nodes)) {
		m.Nodes = append(m.Nodes, pluginNode{id, p.Nodes[id].HealthDescription, p.Nodes[id].Healthy})
	}
	return nil, nil
}

func (m *pluginLookup) await(ctx context.Context, client cluster.Client) (*store.Plugin, error) {
	limit, _ := m.Timeouts.Read(ctx, pluginWait) // The schema has validated it.
	var p *store.Plugin
	err := cluster.Poll(ctx, limit, func() (done bool, err error) {
		p, err = store.FindPlugin(ctx, client, m.PluginID)
		if p == nil {
			return !m.WaitForRegistration && !m.WaitForHealthy, err
		}
		return p.Healthy() || !m.WaitForHealthy, err
	})
	late := errors.Is(err, cluster.ErrTimedOut)
	switch {
	case err != nil && !late:
		return nil, err
	case p == nil:
		return nil, session.NotFoundError(fmt.Sprintf("CSI plugin %q", m.PluginID))
	case late:
		return nil, notice.New("The plugin is not healthy",
			"After %s, CSI plugin %q is healthy on %d of %d nodes, and has %d of %d controllers. "+
				"See the logs of its job, or raise timeouts.read.",
			limit, p.ID, p.NodesHealthy, p.NodesExpected, p.ControllersHealthy, p.ControllersExpected)
	}
	return p, nil
}

// PluginsDataSource is nomad_plugins.
var PluginsDataSource = generic.NewLookup(generic.Lookup[pluginList]{
	Name: "plugins", Description: "Lists CSI plugins.", Read: readPlugins,
	Attributes: map[string]schema.Attribute{"type": generic.Defaulted(aboutType)},
	Results: generic.Results{
		"id": generic.AboutFixedID,
		"plugins": "The plugins, newest first, each a map of strings: " +
			"`id`, `provider`, `controller_required`, `controllers_healthy`, `controllers_expected`, " +
			"`nodes_healthy` and `nodes_expected`.",
	},
})

type pluginList struct {
	ID, Type string
	Plugins  []map[string]string
}

func readPlugins(ctx context.Context, client cluster.Client, m *pluginList) (*notice.Notice, error) {
	m.ID, m.Type = client.Cluster().Address()+"/v1/plugins", cmp.Or(m.Type, csiType)
	plugins, err := store.ListPlugins(ctx, client)
	for _, p := range plugins {
		m.Plugins = append(m.Plugins, withHealth(p.PluginHealth, map[string]string{"id": p.ID, "provider": p.Provider}))
	}
	return ignoredType(m.Type, "plugins"), err
}
