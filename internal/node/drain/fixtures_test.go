package drain

import (
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

var web = taskGroup{"default", "web", "g"}

// alloc takes "JOB[INDEX] NODE CLIENT_STATUS", and any of the words stop, migrate, forced, canary, unjudged and unhealthy.
// The jobs batch and system are of those types, and plugin has a CSI plugin.
func alloc(text string) allocation {
	words := strings.Fields(text)
	job, _, _ := strings.Cut(words[0], "[")
	a := allocation{
		Name: words[0], Namespace: "default", JobID: job, JobType: "service", TaskGroup: "g", NodeID: words[1], ClientStatus: words[2],
		DesiredStatus: "run",
	}
	a.DeploymentStatus.Healthy = new(true)
	if job == "batch" || job == "system" {
		a.JobType = job
	}
	for _, word := range words[3:] {
		switch word {
		case "stop":
			a.DesiredStatus = word
		case "migrate":
			a.DesiredTransition.Migrate = true
		case "forced":
			a.DesiredTransition.ForceReschedule = true
		case "canary":
			a.DeploymentStatus.Canary = true
		case "unjudged":
			a.DeploymentStatus.Healthy = nil
		case "unhealthy":
			a.DeploymentStatus.Healthy = new(false)
		}
	}
	return a
}

// A scene has its allocations in the order of their creation.
type scene struct {
	work            []string
	count           int
	blocked, surged bool
	// deployment is the status of the job's.
	deployment string
	// edit changes the group of the job web.
	edit func(*api.TaskGroup)
}

func (c scene) build() (work, services) {
	var allocations []allocation
	for i, text := range c.work {
		a := alloc(text)
		a.ID, a.CreateIndex = fmt.Sprint(i), uint64(i)
		allocations = append(allocations, a)
	}
	now := workOf(allocations)
	if c.blocked {
		now.blocked[web] = &api.AllocationMetric{}
	}
	group := &api.TaskGroup{Name: new("g"), Count: &c.count, ReschedulePolicy: &api.ReschedulePolicy{Unlimited: new(true)}}
	if c.edit != nil {
		c.edit(group)
	}
	webJob := job{spec: api.Job{TaskGroups: []*api.TaskGroup{group}}, deployment: api.Deployment{Status: c.deployment}}
	if c.surged {
		webJob.surges = map[string]stored.Surge{"g": {From: 1}}
	}
	plugin := taskGroup{"default", "plugin", "g"}
	pluginJob := job{spec: api.Job{TaskGroups: []*api.TaskGroup{
		{Name: new("g"), Count: new(1), Tasks: []*api.Task{{CSIPluginConfig: &api.TaskCSIPluginConfig{}}}},
	}}}
	return now, services{web: newService(web, webJob, now), plugin: newService(plugin, pluginJob, now)}
}

func (c scene) web() service {
	_, all := c.build()
	return all[web]
}

func movesAtOnce(most int) func(*api.TaskGroup) {
	return func(group *api.TaskGroup) { group.Migrate = &api.MigrateStrategy{MaxParallel: &most} }
}

// nodeThatIs takes eligible, cordoned, a status, complete, canceled, "theirs" for someone else's drain, or the step that was sent last.
func nodeThatIs(state string) *roster.Node {
	n := &roster.Node{ID: "old", Name: "old", NodePool: "default", Status: "ready", SchedulingEligibility: "ineligible"}
	ours := &api.DrainMetadata{Meta: map[string]string{attemptKey: "1", stepKey: state}}
	switch state {
	case "gone":
		return nil
	case "cordoned":
	case "eligible":
		n.SchedulingEligibility = state
	case "down", "disconnected", "initializing":
		n.Status = state
	case "theirs":
		n.Drain, n.LastDrain = true, &api.DrainMetadata{Status: api.DrainStatusDraining}
	case "complete", "canceled", string(stepPause):
		n.LastDrain, ours.Status = ours, api.DrainStatus(state)
	default:
		n.Drain, n.LastDrain, ours.Status = true, ours, api.DrainStatusDraining
	}
	return n
}
