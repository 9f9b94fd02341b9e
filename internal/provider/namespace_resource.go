package provider

import (
	"context"
	"fmt"
	"net/url"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/object"
)

type namespace struct {
	Name, Description, Quota string
	Meta                     map[string]string
	Capabilities             *api.NamespaceCapabilities

	NodePoolConfiguration, VaultConfiguration, ConsulConfiguration *choice
}

// A choice limits which node pools, Vault clusters or Consul clusters jobs may use.
type choice struct {
	Default         string
	Allowed, Denied []string
}

func (n *namespace) choices() map[string]**choice {
	return map[string]**choice{"node_pool_config": &n.NodePoolConfiguration, "vault_config": &n.VaultConfiguration, "consul_config": &n.ConsulConfiguration}
}

func capabilityLists(c *api.NamespaceCapabilities) map[string]*[]string {
	return map[string]*[]string{
		"enabled_task_drivers": &c.EnabledTaskDrivers, "disabled_task_drivers": &c.DisabledTaskDrivers,
		"enabled_network_modes": &c.EnabledNetworkModes, "disabled_network_modes": &c.DisabledNetworkModes,
	}
}

func choiceBlock(things string) schema.Block {
	return singleBlock("Which "+things+" its jobs may use (Nomad Enterprise).", map[string]schema.Attribute{
		"default": optionalText("The one for a job that names none."),
		"allowed": optionalSet("Those that jobs may use. `*` is a wildcard."),
		"denied":  optionalSet("Those that jobs may not use. `*` is a wildcard."),
	})
}

var namespaceKind = kind[namespace]{
	typeName: "nomad_namespace",
	schema: func(ctx context.Context) schema.Schema {
		return schema.Schema{
			MarkdownDescription: "A namespace. Deleting it waits for its jobs to finish stopping. The namespace `default` is only dropped from state.",
			Attributes: map[string]schema.Attribute{
				"name":        requiredName("The namespace's name."),
				"description": optionalText("What it is for."),
				"quota":       optionalText("The quota that applies to it (Nomad Enterprise)."),
				"meta":        optionalMap("Keys and values of your own."),
			},
			Blocks: map[string]schema.Block{
				"capabilities": singleBlock("Which drivers and network modes its jobs may use.", map[string]schema.Attribute{
					"enabled_task_drivers":   optionalList("The only drivers that tasks may use."),
					"disabled_task_drivers":  optionalList("Drivers that tasks may not use."),
					"enabled_network_modes":  optionalList("The only network modes that groups may use."),
					"disabled_network_modes": optionalList("Network modes that groups may not use."),
				}),
				"node_pool_config": choiceBlock("node pools"),
				"vault_config":     choiceBlock("Vault clusters"),
				"consul_config":    choiceBlock("Consul clusters"),
				"timeouts":         deleteTimeoutBlock(ctx),
			},
		}
	},
	identity: []string{"name"}, id: nameAsID, fromID: idAsName,
	emptyIsUnset: []string{
		"description", "quota", "meta", "default", "allowed", "denied",
		"enabled_task_drivers", "disabled_task_drivers", "enabled_network_modes", "disabled_network_modes",
	},
	ref: func(a attributes) object.Ref {
		return object.Ref{
			Name: fmt.Sprintf("namespace %q", a.text("name")), Path: "/v1/namespace/" + url.PathEscape(a.text("name")),
			ReadNeeds: "some capability in the namespace", WriteNeeds: "the type management", BuiltIn: a.text("name") == api.DefaultNamespace, Shared: true,
		}
	},
	encode: func(config attributes) (namespace, error) {
		n := namespace{Name: config.text("name"), Description: config.text("description"), Quota: config.text("quota"), Meta: config.knownTextMap("meta")}
		if block := config.block("capabilities"); block != nil {
			n.Capabilities = &api.NamespaceCapabilities{}
			for name, list := range capabilityLists(n.Capabilities) {
				*list = block.texts(name)
			}
		}
		for name, field := range n.choices() {
			if block := config.block(name); block != nil {
				*field = &choice{Default: block.text("default"), Allowed: block.texts("allowed"), Denied: block.texts("denied")}
			}
		}
		return n, nil
	},
	decode: func(live namespace, state attributes) {
		state.readText("description", live.Description)
		state.readText("quota", live.Quota)
		state.readMap("meta", live.Meta)
		c := orZero(live.Capabilities)
		limited := len(c.EnabledTaskDrivers)+len(c.DisabledTaskDrivers)+len(c.EnabledNetworkModes)+len(c.DisabledNetworkModes) > 0
		state.readBlock("capabilities", limited, func(block attributes) {
			for name, list := range capabilityLists(&c) {
				block.readTexts(name, *list)
			}
		})
		for name, field := range live.choices() {
			// Nomad fills in "default" where nothing is said.
			c := orZero(*field)
			ownDefault := c.Default != "" && c.Default != "default"
			state.readBlock(name, ownDefault || len(c.Allowed)+len(c.Denied) > 0, func(block attributes) {
				if ownDefault || block.text("default") != "" {
					block.readText("default", c.Default)
				}
				block.readTexts("allowed", c.Allowed)
				block.readTexts("denied", c.Denied)
			})
		}
	},
}
