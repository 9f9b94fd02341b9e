package main

import (
	"errors"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// CI owns meta.image in each job of the model, and all of one more job.
const (
	jobOfCI      = "ci"
	resourceOfCI = `
resource "nomad_job" "ci" {
  lifecycle { ignore_changes = all }
  jobspec = <<-EOT
    job "ci" {
      datacenters = ["empty"]
      meta { image = "first" }
      group "` + scaledGroup + `" {
        task "t" { driver = "raw_exec" }
      }
    }
  EOT
}
`
)

// deployAsCI gives one job a new image. Unlike other meddling, that may cause neither a plan nor a refusal.
func (w *walk) deployAsCI(now bool) error {
	if !now {
		return nil
	}
	id, image := pick(w.random, append(w.ids(), jobOfCI)), w.fresh("image")
	live, err := w.nomad.Job("", id)
	if err != nil || !running(live) {
		return err
	}
	state, err := w.State()
	// Without preserve_fields in the state, CI's deploy would be an outside edit.
	if err != nil || isJustImported(state[w.addresses()[id]]) {
		return err
	}
	w.note("CI deploys %s to %s", image, id)
	live.Meta["image"] = image
	_, _, err = w.nomad.API.Jobs().Register(live, nil)
	return err
}

// noDeployOfCIIsUndone follows each job through its update, its new ID or its replacement.
func (s *step) noDeployOfCIIsUndone() (err error) {
	for _, change := range s.changes() {
		from, to := idIn(change.Change.Before), idIn(change.Change.After)
		before, after := s.before[from], s.after[to]
		// A job under the new ID has values of its own, and a create that comes first is told nothing of the old job.
		carries := from == to || s.before[to] == nil && s.config.holder(from) == nil && !change.Change.Actions.CreateBeforeDestroy()
		if running(before) && running(after) && carries && s.soleHolder(from) && after.Meta["image"] != before.Meta["image"] {
			err = errors.Join(err, fmt.Errorf("%s ran %s, and %s runs %s", from, before.Meta["image"], to, after.Meta["image"]))
		}
	}
	return err
}

func isJustImported(job tfcli.Instance) bool {
	return string(job.Attributes["preserve_fields"]) == "null"
}
