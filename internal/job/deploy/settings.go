package deploy

import (
	"cmp"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Settings are what the user asks for, beside the jobspec.
type Settings struct {
	// Namespace and Region apply to a jobspec that names none.
	Namespace, Region string
	Preserve          stored.Preserve

	PolicyOverride          bool
	ConsulToken, VaultToken string

	// Wait makes apply follow the rollout, and destroy the allocations' end.
	Wait bool
	Goal rollout.Goal
	// Timeout is 0 if the user has set none.
	Timeout time.Duration
	// FailureLogLines is how many of a failed task's last lines go into the error.
	FailureLogLines int

	// OnceByDefault means that run_once is omitted. RunOnce then follows from the job: see For.
	RunOnce, OnceByDefault, RerunIfDead bool
	// StopOld is for a job that gets a new key, and Deregister for one that is destroyed. Without them it is left running.
	StopOld, Deregister bool
	StopChildren, Purge bool
	// ReplaceOnRename makes a new ID, namespace or region a replacement.
	ReplaceOnRename bool
}

// For settles the default of run_once: a job that runs to an end does so once in each cluster.
func (s Settings) For(finite bool, site record.Site) Settings {
	if s.OnceByDefault {
		s.RunOnce = finite && site != record.OtherCluster
	}
	return s
}

func (s Settings) promotes() bool { return s.Wait && s.Goal.Canaries == rollout.CanariesPromote }

// Locate says where the job goes. Without parsed, a part that only Nomad can compute is empty.
// The environment has no say, and a job stays in the region that it is in unless one is named.
func (s Settings) Locate(jobspec *spec.Spec, parsed *stored.Job, currentRegion string) (stored.Key, error) {
	id, namespace, region := jobspec.ID, jobspec.Namespace, jobspec.Region
	if parsed != nil {
		id = spec.Field{Value: parsed.ID, Known: true}
		if !namespace.Known {
			namespace = spec.Field{Value: parsed.Namespace, Known: true}
		}
		if !region.Known {
			region = spec.Field{Value: parsed.Region, Known: true}
		}
	}

	var key stored.Key
	if id.Known {
		key.ID = id.Value
		if err := stored.CheckID(key.ID); err != nil {
			return key, notice.New("Unusable job ID", "%v.", err)
		}
	}
	if err := s.CheckNamespace(namespace.Value); err != nil {
		return key, err
	}
	key.Namespace = cmp.Or(namespace.Value, s.Namespace)
	if key.Namespace == "" && namespace.Known {
		key.Namespace = api.DefaultNamespace
	}
	switch {
	case parsed.IsMultiregion():
		key.Region = parsed.SentTo(currentRegion, region.Value, s.Region).Region
	case jobspec.Multiregion && parsed == nil:
		// Only Nomad can tell its regions.
	case namesRegion(region):
		key.Region = region.Value
	case region.Known:
		key.Region = cmp.Or(s.Region, currentRegion)
	}
	return key, nil
}

// CheckNamespace takes the namespace that the jobspec names, or an empty text.
func (s Settings) CheckNamespace(named string) error {
	if named == "" || s.Namespace == "" || named == s.Namespace {
		return nil
	}
	return notice.New("Conflicting namespaces",
		"The jobspec names namespace %q, and the namespace argument says %q. Remove one of them.", named, s.Namespace)
}

// namesRegion takes "global" as Nomad does: for the region of whichever agent is asked.
func namesRegion(region spec.Field) bool {
	return region.Value != "" && region.Value != api.GlobalRegion
}

// CheckKind refuses settings that only make sense for a job that runs to an end.
func (s Settings) CheckKind(kind string, finite bool) error {
	argument := "run_once"
	if s.Goal.Completion {
		argument = "wait_for_completion"
	}
	asksForOneRun := s.RunOnce && !s.OnceByDefault
	if finite || !asksForOneRun && !s.Goal.Completion {
		return nil
	}
	return notice.New("This job never completes", "%s is for batch and sysbatch jobs that are neither periodic nor parameterized, "+
		"but this is a %s job. Remove the argument.", argument, kind)
}

// CheckMultiregion refuses settings that would copy one region's job into all.
func (s Settings) CheckMultiregion(multiregion bool) error {
	if !multiregion || !s.Preserve.Counts && !s.Preserve.Values() {
		return nil
	}
	argument := "preserve_fields"
	if s.Preserve.Counts {
		argument = "preserve_counts"
	} else if s.Preserve.Resources {
		argument = "preserve_resources"
	}
	return notice.New("A multiregion job cannot be preserved",
		"Each region of a multiregion job has counts and values of its own, but one register "+
			"goes to all. With %s they would all get those of one region. Remove the argument, or give each region a nomad_job of its own.",
		argument)
}

func (s Settings) change(key stored.Key, parsed *stored.Job, jobspec *spec.Spec) stored.Change {
	return stored.Change{
		Key: key, Job: parsed, Spec: jobspec, Preserve: s.Preserve,
		PolicyOverride: s.PolicyOverride, ConsulToken: s.ConsulToken, VaultToken: s.VaultToken,
	}
}
