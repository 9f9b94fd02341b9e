package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
)

// recordKey holds a deploy.Record in private state.
const recordKey = "job"

func readRecord(ctx context.Context, private privateState) (deploy.Record, error) {
	var record deploy.Record
	data, _ := private.GetKey(ctx, recordKey)
	if len(data) == 0 {
		return record, nil
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return record, &deploy.Notice{
			Summary: "The job's private state cannot be read",
			Detail:  fmt.Sprintf(`%v. Remove the resource with "terraform state rm", and import it.`, err),
		}
	}
	return record, nil
}

func writeRecord(ctx context.Context, private privateState, record deploy.Record) diag.Diagnostics {
	data, _ := json.Marshal(record) // It holds only plain values.
	return private.SetKey(ctx, recordKey, data)
}

func jobKey(state attributes) job.Key {
	return job.Key{ID: state.text("id"), Namespace: cmp.Or(state.text("namespace"), "default"), Region: state.text("region")}
}

func jobPreserve(a attributes) job.Preserve {
	return job.Preserve{Counts: a.flag("preserve_counts"), Except: a.texts("preserve_counts_except"), Resources: a.flag("preserve_resources")}
}

// jobSettings takes the timeout of one operation: "create", "update" or "delete".
func (e *endpoint) jobSettings(a attributes, operation string) deploy.Settings {
	timeout, err := time.ParseDuration(a.child("timeouts").text(operation))
	if err != nil && operation != "delete" {
		timeout = defaultTimeout
	}
	return deploy.Settings{
		Namespace: a.text("namespace"), Region: e.region, Preserve: jobPreserve(a), PolicyOverride: a.flag("policy_override"),
		ConsulToken: cmp.Or(a.text("consul_token"), e.consulToken), VaultToken: cmp.Or(a.text("vault_token"), e.vaultToken),

		Wait: !a.flag("detach") || a.flag("wait_for_completion"), Timeout: timeout,
		Goal:    rollout.Goal{Canaries: a.text("on_healthy_canaries"), Completion: a.flag("wait_for_completion")},
		RunOnce: a.flag("run_once"), RerunIfDead: a.flag("rerun_if_dead"),
		StopOld: a.flag("deregister_on_id_change"), StopChildren: a.flag("stop_children_on_destroy"), Purge: a.flag("purge_on_destroy"),
	}
}

// loadJobspec gives nil while the text, or how to read it, is unknown.
func loadJobspec(a attributes) (*jobspec.Spec, error) {
	hcl2 := a.block("hcl2")
	if a.unknown("jobspec") || a.unknown("json") || a.unknown("hcl2") || len(a.elements("hcl2")) > 0 && hcl2 == nil ||
		hcl2.unknown("allow_fs") || hcl2.unknown("base_dir") {
		return nil, nil
	}
	spec, err := jobspec.Load(jobspec.Input{
		Text: a.text("jobspec"), JSON: a.flag("json"),
		Vars: hcl2.textMap("vars"), SecretVars: hcl2.textMap("vars_wo"), MoreVars: hcl2.unknown("vars") || hcl2.unknown("vars_wo"),
		AllowFS: hcl2.flag("allow_fs"), BaseDir: hcl2.text("base_dir"),
	})
	if err != nil {
		return nil, invalidJobspec(err)
	}
	return spec, nil
}

func invalidJobspec(err error) error {
	return &deploy.Notice{Summary: "Invalid jobspec", Detail: sentence(err.Error())}
}

// sameText reports whether the jobspec has at most had its comments and white space edited.
func sameText(config, state attributes) bool {
	return config.has("jobspec") && jobspec.SameButForLayout(config.text("jobspec"), state.text("jobspec"))
}

func sameVariables(config, state attributes) bool {
	now, before := config.block("hcl2"), state.block("hcl2")
	const version = "vars_wo_version"
	return maps.EqualFunc(now.textMap("vars"), before.textMap("vars"), func(a, b *string) bool { return a != nil && b != nil && *a == *b }) &&
		now.has(version) == before.has(version) && (!now.has(version) || now[version].Equal(before[version]))
}

// jobRequest reads the configuration, since a plan holds neither write-only values nor a cosmetic edit. State is nil for a create.
func (e *endpoint) jobRequest(ctx context.Context, config, state attributes, private privateState) (deploy.Request, error) {
	spec, err := loadJobspec(config)
	if err != nil || len(state) == 0 {
		return deploy.Request{Settings: e.jobSettings(config, "create"), Spec: spec}, err
	}
	record, err := readRecord(ctx, private)
	prior := &deploy.Prior{
		Key: jobKey(state), Record: record, Preserve: jobPreserve(state), Blind: isBlind(ctx, private),
		Drifted:  len(state.elements("drift")) > 0,
		Finished: state.text("status") == job.StatusDead && !record.Seen.Stop && record.Seen.Counts.Any(),
		SameSource: spec != nil && spec.Complete && sameText(config, state) && config.flag("json") == state.flag("json") &&
			sameVariables(config, state) && record.Source.Matches(deploy.SourceOf(spec)),
	}
	return deploy.Request{Settings: e.jobSettings(config, "update"), Spec: spec, Prior: prior}, err
}

// setStatus writes a refreshed or applied job into the attributes. A missing job keeps its last facts.
func setStatus(ctx context.Context, a attributes, status deploy.Status) {
	values := attributeValues{}
	if status.Live != nil {
		values = factsOf(status.Live, status.Record.Source.Secret || a.block("hcl2").has("vars_wo_version"))
	}
	values["drift"] = textList(status.Drift)
	a.setAll(ctx, values)
	if rollout := status.Rollout; rollout != nil && rollout.DeploymentID != "" {
		a.set("deployment_id", rollout.DeploymentID)
		a.set("deployment_status", rollout.DeploymentStatus)
	}
}
