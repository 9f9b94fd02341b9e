package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// checkReading fails if a plan without a cluster would warn of a job that Nomad's CLI has parsed, or would take it for another.
func checkReading(file jobFile, parsed json.RawMessage) error {
	comparison, differences, err := compareWithJSON(file, string(parsed), diff.Comparison{})
	if err != nil {
		return err
	}
	if problems := slices.Concat(comparison.After.Problems, comparison.Before.Problems); len(problems) > 0 {
		return fmt.Errorf("a plan without a cluster would warn: %.300q", problems)
	}
	if len(differences) > 0 {
		return fmt.Errorf("the CLI's job and the local reading differ: %.300q", differences)
	}
	return nil
}

// checkImport fails if a job that was imported as JSON would show changes once it gets the very jobspec that it came from.
func checkImport(file jobFile, data json.RawMessage) error {
	live := &stored.Job{}
	if err := json.Unmarshal(data, live); err != nil {
		return err
	}
	// As in a plan, a group with a scaling block keeps its count.
	kept := stored.Preserve{Scaled: true, Kept: live.Scalable()}.Only(live.Counts())
	settings := diff.Comparison{SinceNomad111: live.Fingerprint().SinceNomad111(), LiveCounts: kept, Counts: kept}
	_, differences, err := compareWithJSON(file, live.AsJobspec(), settings)
	if len(differences) > 0 {
		return fmt.Errorf("after an import as JSON, changes would show: %.300q", differences)
	}
	return errors.Join(err, checkRollback(file, live))
}

// checkRollback fails if the jobspec would show changes where Nomad has reverted to its job, from a version without any group.
func checkRollback(file jobFile, live *stored.Job) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(live.AsJobspec()), &members); err != nil {
		return err
	}
	delete(members, "TaskGroups")
	emptied, err := json.Marshal(members)
	if err != nil {
		return err
	}
	settings := diff.Comparison{SinceNomad111: live.Fingerprint().SinceNomad111(), LiveCounts: live.Counts(), Counts: live.Counts()}
	for _, group := range live.TaskGroups {
		settings.Drift = append(settings.Drift, stored.Edit{Group: group.Name, Verb: "added"})
	}
	settings.Live = diff.NoteLive(live, settings.Drift, diff.Visibility{}, false)
	_, differences, err := compareWithJSON(file, string(emptied), settings)
	differences = slices.DeleteFunc(differences, func(line string) bool {
		return !strings.HasPrefix(line, "group[") || strings.Contains(line, "]: may ")
	})
	if len(differences) > 0 {
		return fmt.Errorf("after a rollback, changes would show: %.300q", differences)
	}
	return err
}

// compareWithJSON gives no differences for a jobspec that gives another job each time.
func compareWithJSON(file jobFile, before string, settings diff.Comparison) (c diff.Comparison, differences []string, err error) {
	text, err := os.ReadFile(file.path)
	if err != nil {
		return c, nil, err
	}
	input := spec.Input{Text: string(text), JSON: file.json, AllowFS: true, BaseDir: filepath.Dir(file.path)}
	jobspec, err := spec.Load(input)
	if err != nil {
		return c, nil, err
	}
	c = settings
	c.Values.Level = diff.AllValues
	c.After, err = diff.Read(input, spec.Basis{Calls: jobspec.Calls})
	if err != nil {
		return c, nil, err
	}
	c.Before, err = diff.Read(spec.Input{Text: before, JSON: true}, spec.Basis{})
	if err != nil || jobspec.Volatile {
		return c, nil, err
	}
	return c, c.Report().Lines(), nil
}
