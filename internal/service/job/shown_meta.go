package job

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// An exposure says what the computed attributes may repeat of a job.
type exposure struct {
	// hasSecrets leaves null whatever could repeat a write-only variable.
	hasSecrets bool
	meta       stored.ShownMeta
}

func (m jobModel) shownMeta() stored.ShownMeta {
	return stored.ShownMeta{All: m.ShowValues.ValueBool(), Fields: slices.Sorted(slices.Values(tfvalue.Strings(m.ShownFields)))}
}

func (e exposure) metaValue(path stored.Path, meta map[string]string) types.Map {
	if shown := e.meta.Of(path, meta); shown != nil && !e.hasSecrets {
		return tfvalue.MapValue(shown)
	}
	return types.MapNull(types.StringType)
}

// editMeta gives a copy of task_groups with another meta for each group and task.
func editMeta(groups types.List, edit func(path stored.Path, meta types.Map) types.Map) types.List {
	return editNamed(groups, func(groupName string, group attributeValues) {
		meta, _ := group["meta"].(types.Map)
		tasks, _ := group["task"].(types.List)
		group["meta"] = edit(stored.MetaPath(groupName, ""), meta)
		group["task"] = editNamed(tasks, func(taskName string, task attributeValues) {
			meta, _ := task["meta"].(types.Map)
			task["meta"] = edit(stored.MetaPath(groupName, taskName), meta)
		})
	})
}

// followShownMeta leaves to the apply what an edit of show_values or shown_fields reveals, since the state lacks those values.
func (v *plannedValues) followShownMeta(isUpdate bool) {
	shown := v.config.shownMeta()
	isOpen := v.config.ShowValues.IsUnknown() || !tfvalue.IsWhollyKnown(v.config.ShownFields)
	isEdited := isUpdate && !shown.Equal(v.state.shownMeta())
	v.TaskGroups = editMeta(v.TaskGroups, func(path stored.Path, planned types.Map) types.Map {
		switch {
		case !isOpen && !shown.MayShow(path):
			return types.MapNull(types.StringType)
		case isOpen, isEdited:
			return types.MapUnknown(types.StringType)
		}
		return planned
	})
}

// readShownMeta fills in what followShownMeta has left open, for an update that has deployed nothing.
func (s *Shared) readShownMeta(ctx context.Context, out session.Outcome) {
	state := decode(ctx, out.State.Raw, out.Diagnostics)
	remembered, _ := out.Private.Job() // The update has read it.
	live, err := stored.Get(ctx, s.Cluster.ForPlan(), state.key())
	if err != nil {
		out.Warn(notice.New("The job's meta could not be read", "%s The next refresh fills it in.", notice.Sentence(err.Error())))
		remembered.Stale = true
		out.Private.SetJob(remembered)
	}
	liveMeta := map[string]types.Map{}
	if live != nil {
		editMeta(groupsOf(live, state.exposure(remembered)), func(path stored.Path, meta types.Map) types.Map {
			liveMeta[path.String()] = meta
			return meta
		})
	}
	state.TaskGroups = editMeta(state.TaskGroups, func(path stored.Path, _ types.Map) types.Map {
		if meta, found := liveMeta[path.String()]; found {
			return meta
		}
		return types.MapNull(types.StringType)
	})
	save(ctx, state, out)
}
