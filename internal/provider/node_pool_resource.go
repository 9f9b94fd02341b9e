package provider

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/object"
)

const identityTTL = "node_identity_ttl"

var nodePoolKind = kind[api.NodePool]{
	typeName: "nomad_node_pool",
	schema: func(ctx context.Context) schema.Schema {
		return schema.Schema{
			MarkdownDescription: "A node pool. Deleting it waits for its jobs to finish stopping.",
			Attributes: map[string]schema.Attribute{
				"name":        requiredName("The pool's name."),
				"description": optionalText("What it is for."),
				"meta":        optionalMap("Keys and values of your own."),
				identityTTL:   optionalText("How long the identity of a node in it is valid, from Nomad 1.11 on. Default: Nomad's.", lifecycle.IsDuration),
			},
			Blocks: map[string]schema.Block{
				"scheduler_config": singleBlock("How its jobs are scheduled (Nomad Enterprise).", map[string]schema.Attribute{
					"scheduler_algorithm":     optionalText("`binpack` or `spread`. Default: the cluster's."),
					"memory_oversubscription": optionalText("`enabled` or `disabled`. Default: the cluster's.", stringvalidator.OneOf("enabled", "disabled", "")),
				}),
				"timeouts": deleteTimeoutBlock(ctx),
			},
		}
	},
	identity: []string{"name"}, id: nameAsID, fromID: idAsName,
	emptyIsUnset: []string{"description", "meta", "scheduler_algorithm", "memory_oversubscription"},
	keepPrior: func(config, state, plan attributes) {
		if len(state) > 0 && (config[identityTTL].IsNull() || config.has(identityTTL) && state.has(identityTTL) && ttlOf(config) == ttlOf(state)) {
			plan.take(state, identityTTL)
		}
	},
	ref: func(a attributes) object.Ref {
		return object.Ref{
			Name: fmt.Sprintf("node pool %q", a.text("name")), Path: "/v1/node/pool/" + url.PathEscape(a.text("name")),
			ReadNeeds: "read on the node pool", WriteNeeds: "write and delete on the node pool", Shared: true,
		}
	},
	encode: func(config attributes) (api.NodePool, error) {
		pool := api.NodePool{Name: config.text("name"), Description: config.text("description"), Meta: config.knownTextMap("meta"), NodeIdentityTTL: ttlOf(config)}
		if block := config.block("scheduler_config"); block != nil {
			pool.SchedulerConfiguration = &api.NodePoolSchedulerConfiguration{SchedulerAlgorithm: api.SchedulerAlgorithm(block.text("scheduler_algorithm"))}
			if setting := block.text("memory_oversubscription"); setting != "" {
				pool.SchedulerConfiguration.MemoryOversubscriptionEnabled = new(setting == "enabled")
			}
		}
		return pool, nil
	},
	decode: func(live api.NodePool, state attributes) {
		state.readText("description", live.Description)
		state.readMap("meta", live.Meta)
		switch {
		case live.NodeIdentityTTL != 0 && live.NodeIdentityTTL != ttlOf(state):
			state.set(identityTTL, live.NodeIdentityTTL.String())
		case state.unknown(identityTTL):
			state.set(identityTTL, nil)
		}
		scheduler := orZero(live.SchedulerConfiguration)
		state.readBlock("scheduler_config", scheduler != api.NodePoolSchedulerConfiguration{}, func(block attributes) {
			setting := ""
			if enabled := scheduler.MemoryOversubscriptionEnabled; enabled != nil {
				setting = map[bool]string{true: "enabled", false: "disabled"}[*enabled]
			}
			block.readText("memory_oversubscription", setting)
			block.readText("scheduler_algorithm", string(scheduler.SchedulerAlgorithm))
		})
	},
}

func ttlOf(a attributes) time.Duration {
	ttl, _ := time.ParseDuration(a.text(identityTTL)) // An omitted one is zero.
	return ttl
}
