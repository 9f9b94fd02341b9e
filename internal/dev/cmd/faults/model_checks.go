package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A step is what was seen of one plan and its apply.
type step struct {
	config *modelConfig
	floors map[string]int

	// A plan is blind in an outage, or else because the endpoint is unknown.
	blind, outage, dependentFails bool
	replaced                      string
	// unseen are the jobs that changed behind the plan's back.
	unseen map[string]bool
	state  map[string]tfcli.Instance
	plan   *tfjson.Plan
	// Nomad's jobs at the plan, and around the apply.
	atPlan, before, after map[string]*api.Job

	output    string
	succeeded bool
}

const existsAlready = "The job exists already"

var (
	errorLine = regexp.MustCompile(`(?m)^Error: (.*)$`)
	refusal   = regexp.MustCompile(`^(Refusing to |The job was changed outside Terraform|` +
		`The job is not the one|The job cannot be recognised|The old job was not stopped|` +
		existsAlready + `)`)
	conflict = regexp.MustCompile(`^(One resource would|Two resources) `)
	inTheWay = regexp.MustCompile(`Nomad already has job "([^"]*)"`)
	// The model makes these failures itself.
	intended = regexp.MustCompile(`^(local-exec provisioner error|The rollout of job ".*" did not finish)`)
)

// flatten undoes the CLI's line breaks.
func flatten(output string) string { return strings.Join(strings.Fields(output), " ") }

func running(j *api.Job) bool { return j != nil && !*j.Stop }

func countOf(j *api.Job) int { return *j.LookupTaskGroup(scaledGroup).Count }

func idIn(values any) string {
	attributes, _ := values.(map[string]any)
	id, _ := attributes["id"].(string)
	return id
}

func (s *step) refused() bool {
	return slices.ContainsFunc(errorLine.FindAllStringSubmatch(s.output, -1), func(line []string) bool {
		return refusal.MatchString(line[1]) || conflict.MatchString(line[1])
	})
}

func (s *step) changes() []*tfjson.ResourceChange {
	return slices.DeleteFunc(slices.Clone(s.plan.ResourceChanges), func(c *tfjson.ResourceChange) bool {
		return c.Type != "nomad_job" || c.Change.Actions.NoOp()
	})
}

// check leaves the first promise to the plan, which has to succeed in an outage too.
func (s *step) check() error {
	if err := errors.Join(s.nothingIsGuessed(), s.noCountFalls(), s.planWasTrue(), s.jobsAreAccepted(), s.configuredJobsRun(),
		s.nothingRestartsUnasked(), s.noDeployOfCIIsUndone()); err != nil {
		return fmt.Errorf("%w\n%s", err, s.output)
	}
	return nil
}

// checkRefusedPlan takes a conflict only where an edit has passed a name from one address to another.
func (s *step) checkRefusedPlan(unedited *modelConfig) error {
	before, after := unedited.addresses(), s.config.addresses()
	for address, instance := range s.state {
		// An apply that failed has left the state behind the configuration.
		for id := range after {
			if strings.Contains(string(instance.Attributes["id"])+string(instance.Attributes["drift"]), id) && after[id] != address {
				return nil
			}
		}
	}
	for id, address := range after {
		// The state hides a deposed copy, whose job the configuration has retired.
		if before[id] != "" && before[id] != address || slices.Contains(unedited.retired, id) {
			return nil
		}
	}
	return fmt.Errorf("the plan was refused, though nothing passes to another resource:\n%s", s.output)
}

// nothingRestartsUnasked is for a job that is configured as it runs, under a resource that nobody asked to replace.
func (s *step) nothingRestartsUnasked() (err error) {
	for id, address := range s.config.addresses() {
		j, before, after := s.config.holder(id), s.before[id], s.after[id]
		if j == nil || !running(before) || !j.runsAs(before) || !j.preserve && countOf(before) != j.count {
			continue
		}
		asked := strings.HasPrefix(address, s.replaced) && s.replaced != "" || s.hasFailedBefore(id) || s.unseen[id] || j.waits
		// An import has none of the arguments, so its first apply registers the job.
		asked = asked || isJustImported(s.state[address])
		if !asked && (after == nil || *after.Version != *before.Version || *after.CreateIndex != *before.CreateIndex) {
			err = errors.Join(err, fmt.Errorf("%s was stopped or got a new version, and no edit asked for that", id))
		}
	}
	return err
}

func (j *modelJob) runsAs(live *api.Job) bool {
	return live.Meta["rev"] == strconv.Itoa(j.rev) && j.batch == (*live.Type == api.JobTypeBatch) && *live.Priority == 50
}

// hasFailedBefore is true of a job that is tainted, or whose rename is unfinished.
func (s *step) hasFailedBefore(id string) bool {
	for _, instance := range s.state {
		needsRepair := instance.Status == "tainted" || string(instance.Attributes["drift"]) != "[]"
		if string(instance.Attributes["id"]) == strconv.Quote(id) && needsRepair {
			return true
		}
	}
	return s.wasLeftover(id)
}

func (s *step) nothingIsGuessed() error {
	for _, change := range s.changes() {
		if _, held := s.state[change.Address]; held && change.Change.Actions.Create() && idIn(change.Change.Before) == "" &&
			!s.onlyDeposed(change.Address) {
			return fmt.Errorf("%s was dropped from the state", change.Address)
		}
	}
	return nil
}

func (s *step) onlyDeposed(address string) bool {
	return slices.ContainsFunc(s.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool {
		return c.Address == address && c.DeposedKey != ""
	})
}

func (s *step) noCountFalls() (err error) {
	for _, change := range s.changes() {
		// A renamed job brings its count along, unless either ID passes to or from another resource.
		from, to := idIn(change.Change.Before), idIn(change.Change.After)
		if floor, scaled := s.floors[from]; scaled && to != "" && s.config.holder(from) == nil && s.before[to] == nil &&
			running(s.before[from]) &&
			!change.Change.Actions.CreateBeforeDestroy() && s.state[change.Address].Status != "tainted" && s.soleHolder(from) &&
			s.after[to] != nil {
			s.floors[to] = floor
		}
	}
	for id, floor := range s.floors {
		switch j := s.config.holder(id); {
		case j == nil || !j.preserve:
			delete(s.floors, id)
		case s.after[id] != nil && countOf(s.after[id]) < floor:
			err = errors.Join(err, fmt.Errorf("the preserved count of %s fell from %d to %d", id, floor, countOf(s.after[id])))
		}
	}
	flat := flatten(s.output)
	for id, before := range s.before {
		if !running(before) || !running(s.after[id]) || countOf(s.after[id]) >= countOf(before) {
			continue
		}
		from, to := countOf(before), countOf(s.after[id])
		if running(s.atPlan[id]) && from > countOf(s.atPlan[id]) && s.soleHolder(id) && s.keepsHolder(id) {
			err = errors.Join(err, fmt.Errorf("%s rose to %d after the plan, and fell to %d", id, from, to))
		}
		if !regexp.MustCompile(fmt.Sprintf(`count += %d -> %d|"%s"[^.]* at %[1]d\b[^.]*\.?[^.]* to %[2]d\b`,
			from, to, id)).MatchString(flat) {
			err = errors.Join(err, fmt.Errorf("%s fell from %d to %d, and nothing said so", id, from, to))
		}
	}
	return err
}

func (s *step) soleHolder(id string) bool {
	holders := slices.DeleteFunc(slices.Clone(s.plan.ResourceChanges), func(c *tfjson.ResourceChange) bool {
		return idIn(c.Change.Before) != id
	})
	return len(holders) == 1
}

// keepsHolder is false of a create, in which a fall is refused only under a scaling block.
func (s *step) keepsHolder(id string) bool {
	return slices.ContainsFunc(s.changes(), func(c *tfjson.ResourceChange) bool {
		return idIn(c.Change.Before) == id && idIn(c.Change.After) == id && !c.Change.Actions.CreateBeforeDestroy()
	})
}

func (s *step) planWasTrue() (err error) {
	mentioned := map[string]tfjson.Actions{}
	for _, change := range s.changes() {
		mentioned[idIn(change.Change.Before)], mentioned[idIn(change.Change.After)] = change.Change.Actions, change.Change.Actions
	}
	for id, before := range s.before {
		after := s.after[id]
		switch touched := after == nil || *after.JobModifyIndex != *before.JobModifyIndex; {
		case !touched:
		case mentioned[id] == nil && !s.wasLeftover(id):
			err = errors.Join(err, fmt.Errorf("the apply changed %s, which its plan did not mention", id))
		case mentioned[id].Update() && s.keepsHolder(id) && s.soleHolder(id) && s.atPlan[id] != nil &&
			*before.Priority != *s.atPlan[id].Priority:
			err = errors.Join(err, fmt.Errorf("the apply overwrote an edit of %s that its plan had not seen", id))
		}
	}
	return err
}

func (s *step) wasLeftover(id string) bool {
	for _, instance := range s.state {
		if strings.Contains(string(instance.Attributes["drift"]), `\"`+id+`\"`) {
			return true
		}
	}
	// The state gives one instance for each address, and so hides a deposed one.
	return strings.Contains(s.output, `job \"`+id+`\"`)
}

func (s *step) jobsAreAccepted() (err error) {
	for _, line := range errorLine.FindAllStringSubmatch(s.output, -1) {
		if !refusal.MatchString(line[1]) && !intended.MatchString(line[1]) {
			err = errors.Join(err, fmt.Errorf("the apply failed with %q", line[1]))
		}
		if line[1] == existsAlready && !s.createsFirst() {
			err = errors.Join(err, errors.New("the apply found a job in its way that no replacement accounts for"))
		}
		if strings.HasPrefix(line[1], "The job") && line[1] != existsAlready && len(s.unseen) == 0 && !s.blind {
			err = errors.Join(err, fmt.Errorf("the apply saw an outside change where there was none: %q", line[1]))
		}
	}
	return err
}

func (s *step) createsFirst() bool {
	return slices.ContainsFunc(s.changes(), func(c *tfjson.ResourceChange) bool {
		return c.Change.Actions.CreateBeforeDestroy() || c.DeposedKey != ""
	})
}

func (s *step) configuredJobsRun() (err error) {
	if !s.succeeded {
		return nil
	}
	for _, id := range s.config.ids() {
		j, live := s.config.holder(id), s.after[id]
		switch {
		case !running(live) && (running(s.before[id]) || !s.blind && !s.unseen[id]):
			err = errors.Join(err, fmt.Errorf("the apply succeeded, and %s does not run", id))
		case !running(live) || s.blind || s.unseen[id]:
		case !j.runsAs(live):
			err = errors.Join(err, fmt.Errorf("the apply succeeded, and %s is not as configured", id))
		}
	}
	configured := s.config.addresses()
	for id, live := range s.after {
		// A blind plan has not shown the stop of a rename's old job, which stays on record for the next one.
		postponed := s.blind && s.wasLeftover(id)
		if configured[id] == "" && running(live) && !postponed {
			err = errors.Join(err, fmt.Errorf("the apply succeeded, and %s still runs without a resource", id))
		}
	}
	return err
}
