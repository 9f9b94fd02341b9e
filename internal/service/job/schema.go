package job

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

const (
	typeName = "nomad_job"
	// TokenDeprecation is said of consul_token and vault_token, here and in the provider block.
	TokenDeprecation = "Nomad 1.10 and later ignore this token. Use workload identities."
	// AboutFailureLogLines begins the description of failure_log_lines, here, in the actions and in the provider block.
	AboutFailureLogLines = "How many of the last lines of a failed task's stderr and stdout go into the error. " +
		"The token needs `read-logs`. Secrets are hidden only as far as the provider knows them."
	allocationDeprecation = "Allocations come and go, so a list of them in state is soon wrong. Ask Nomad when you need them."
)

// switchDefaults are those of defaultedSwitches.
var switchDefaults = map[string]bool{
	"detach": true, "deregister_on_destroy": true, "deregister_on_id_change": true,
	"preserve_resources": false, "rerun_if_dead": false, "read_allocation_ids": false,
}

var switchDescriptions = map[string]string{
	"json":               "Whether `jobspec` is JSON in the API's form, with or without a `{\"Job\": …}` wrapper. Default: false.",
	"preserve_resources": "Keep the live `resources` of each task that exists. Default: false.",
	"policy_override":    "Override soft-mandatory Sentinel policies (Nomad Enterprise). Default: false.",
	"detach": "If true, apply returns once Nomad has stored the job. If false, it waits until the job is healthy and fails if it is not, " +
		"and destroy waits until the allocations have stopped. A job that takes the place of a running one with another ID " +
		"is waited for in any case. Default: true.",
	"wait_for_completion": "For batch and sysbatch jobs: apply succeeds only when the job has. It waits whatever `detach` says. " +
		"Default: false.",
	"run_once": "Whether a batch or sysbatch job runs again after Nomad has garbage-collected it, or someone has stopped it. By default " +
		"it does only on a new cluster. If true, it never does. If false, it does at the next apply. An edit or `-replace` always runs " +
		"it again.",
	"rerun_if_dead": "Run the job again at each apply that finds it ended: " +
		"a batch job that has finished, or a service that has failed for good. Default: false.",
	"deregister_on_destroy":    "Stop the job when the resource is destroyed. Default: true.",
	"deregister_on_id_change":  "Stop the old job when the ID, namespace or region changes. Default: true.",
	"purge_on_destroy":         "On destroy, also remove the job and its history from Nomad. Default: false.",
	"stop_children_on_destroy": "For periodic and parameterized jobs: on destroy, also stop the jobs that it launched. Default: false.",
	"show_values": "Set this if the jobspec holds no secret: `changes`, messages and `task_groups` then show every value. " +
		"It conflicts with `hcl2.vars_wo`. Default: false.",
}

func (*jobResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName
	// A new ID, namespace or region is an update.
	resp.ResourceBehavior.MutableIdentity = true
}

func (*jobResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = resourceSchema()
}

func resourceSchema() schema.Schema {
	attributes := plainComputedAttributes()
	for name, description := range switchDescriptions {
		attribute := schema.BoolAttribute{Optional: true, MarkdownDescription: description}
		if value, hasDefault := switchDefaults[name]; hasDefault {
			attribute.Computed, attribute.Default = true, booldefault.StaticBool(value)
		}
		attributes[name] = attribute
	}
	maps.Copy(attributes, otherAttributes())

	return schema.Schema{
		MarkdownDescription: "Runs a job. The cluster parses the jobspec, so whatever it accepts works here. " +
			"An outside edit, stop or purge shows in `drift`, and apply repairs it, " +
			"unless `preserve_fields` or `ignore_changes` lets it stand.",
		Attributes: attributes,
		Blocks: map[string]schema.Block{
			"hcl2": hcl2Block(),
			"timeouts": tfschema.Timeouts(context.Background(),
				"How long to wait for the first rollout. Default: until it has made no progress for `5m`.",
				"How long to wait for a later rollout. Default: until it has made no progress for `5m`.",
				"How long to wait for the job to stop. Default: `5m` more than its own `kill_timeout` and `shutdown_delay`."),
		},
	}
}

func otherAttributes() map[string]schema.Attribute {
	oldToken := func(product string) schema.Attribute {
		return schema.StringAttribute{
			Optional: true, Sensitive: true, DeprecationMessage: TokenDeprecation,
			MarkdownDescription: "A " + product + " token to submit with the job, for Nomad 1.9 and earlier. Default: the provider's.",
		}
	}
	paths := func(rule func(string) error) []validator.Set {
		return []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(tfschema.StringRule("Invalid field path", rule))}
	}
	return map[string]schema.Attribute{
		"jobspec": schema.StringAttribute{
			Required: true, MarkdownDescription: "The job's text, not its path. An edit of comments or white space plans nothing. " +
				"Under `ignore_changes`, an outside edit or stop plans nothing either.",
		},
		"namespace": schema.StringAttribute{
			Optional: true, Computed: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
			MarkdownDescription: "The namespace, for a jobspec that names none. A conflict between the two is an error. " +
				"Default: `default`.",
		},
		// It is computed only so that a plan may keep the false that older states hold where it is omitted.
		"preserve_counts": schema.BoolAttribute{
			Optional: true, Computed: true,
			MarkdownDescription: "By default, a group with a `scaling` block keeps its live count, within its bounds, " +
				"unless the deploy edits its `count`. If true, every group that exists keeps it, whatever its `count`. " +
				"If false, each deploy sets the jobspec's counts.",
		},
		"read_allocation_ids": schema.BoolAttribute{
			Optional: true, Computed: true, Default: booldefault.StaticBool(switchDefaults["read_allocation_ids"]),
			DeprecationMessage: allocationDeprecation, MarkdownDescription: "Fill in `allocation_ids`. Default: false.",
		},
		"preserve_counts_except": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Groups that take the jobspec's count at each deploy, whatever `preserve_counts` says.",
		},
		"preserve_fields": schema.SetAttribute{
			Optional: true, ElementType: types.StringType, Validators: paths(stored.CheckKeyPattern),
			MarkdownDescription: "Keys of `config`, `env` and `meta` that someone else owns, such as `task[server].config.image`, " +
				"as paths like those of `shown_fields`. A change of one is no drift, and a deploy keeps its live value, " +
				"unless the deploy edits it in the jobspec.",
		},
		"on_healthy_canaries": tfschema.PlainString("With `detach = false`, what to do when canaries are healthy: "+
			"`wait` for someone to promote them (the default), "+
			"`promote` them and wait on, or `leave` them and succeed.",
			stringvalidator.OneOf(rollout.CanariesWait, rollout.CanariesPromote, rollout.CanariesLeave)),
		"restart_triggers": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Any change of this map replaces the allocations under the job's `update` rules, " +
				"or runs a batch job again. " +
				"Setting it for the first time, or removing it, restarts nothing. The values are kept in state, and never sent to Nomad.",
		},
		"failure_log_lines": tfschema.PlainNumber(AboutFailureLogLines+" It needs `detach = false` or `wait_for_completion`. "+
			"Default: the provider's.", 0),
		"shown_fields": schema.SetAttribute{
			Optional: true, ElementType: types.StringType, Validators: paths(stored.CheckPattern),
			MarkdownDescription: "Fields that hold no secret, and whose values `changes` and `task_groups` show, " +
				"such as `artifact.source`, `env.LOG_*` or `meta.release`. " +
				"A path starts at the job, a group or a task, and `*` stands for any part of a name.",
		},
		"consul_token": oldToken("Consul"),
		"vault_token":  oldToken("Vault"),

		"name":         tfschema.ComputedString("The job's ID, as in the official provider."),
		"modify_index": tfschema.ComputedString(jobModifyIndexDescription),
		"datacenters":  schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: datacentersDescription},
		"drift": tfschema.ComputedStrings("What differs from what was last applied, as paths and reasons without values. " +
			"Empty when nothing does."),
		"changes": tfschema.ComputedStrings("What this plan's update does: each field that changes, and whether a group's allocations " +
			"are replaced. It shows only images, numbers, switches and durations, unless `shown_fields` or `show_values` allows more. " +
			"The next refresh empties it."),
		"files": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The SHA-256 of each file that the jobspec reads, and of the result of each call such as `fileset()`. " +
				"A plan shows an edit here, and apply registers nothing if the files are not as the plan saw them.",
		},
		"replacement_warning": tfschema.ComputedString("A fixed text, which is here so that the plan of a replacement prints it. " +
			"It says that every allocation stops first, which is so unless `create_before_destroy` is set or `deregister_on_destroy` is " +
			"false."),
		"deployment_id":     tfschema.ComputedString("With `detach = false`, the deployment that apply last waited for."),
		"deployment_status": tfschema.ComputedString("The status of the deployment in `deployment_id`, when the wait for it ended."),
		"allocation_ids":    tfschema.ComputedStrings("With `read_allocation_ids`, the IDs of the job's allocations."),
	}
}

func hcl2Block() schema.Block {
	return tfschema.AtMostOneBlock("Variables and files for an HCL jobspec.", map[string]schema.Attribute{
		"vars": schema.MapAttribute{
			Optional: true, Computed: true, ElementType: types.StringType,
			MarkdownDescription: "Values for the jobspec's variables, read as `nomad job run -var` reads them. " +
				"Use `jsonencode()` for a list or a map. " +
				"A null value counts as unset.",
		},
		"vars_wo": schema.MapAttribute{
			Optional: true, WriteOnly: true, Sensitive: true, ElementType: types.StringType,
			MarkdownDescription: "Secret values for the jobspec's variables. " +
				"Unlike `vars`, they reach neither state, plan nor Nomad's stored source. Attributes that could repeat one stay null.",
		},
		"vars_wo_version": schema.Int64Attribute{
			Optional:            true,
			MarkdownDescription: "Change this to deploy new values of `vars_wo`, whose own changes Terraform cannot see.",
		},
		"allow_fs": tfschema.OptionalBool("Allow `file()` and the other file functions. " +
			"An edit of a file that they read plans an update. Default: false."),
		"base_dir": tfschema.PlainString("What the file functions are relative to, such as `path.module`. Default: the working directory."),
	})
}
