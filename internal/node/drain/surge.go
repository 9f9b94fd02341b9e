package drain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// CheckSurge gives an error that continues the argument's name.
func CheckSurge(pattern string) error {
	id, namespace := splitSurge(pattern, api.DefaultNamespace)
	if id == "" || namespace == "" {
		return errors.New(`must be a job as ID or ID@NAMESPACE, such as "web" or "api-*@prod"`)
	}
	return nil
}

func splitSurge(pattern, defaultNamespace string) (id, namespace string) {
	if at := strings.LastIndex(pattern, "@"); at >= 0 {
		return pattern[:at], pattern[at+1:]
	}
	return pattern, cmp.Or(defaultNamespace, api.DefaultNamespace)
}

func namesJob(patterns []string, defaultNamespace string, key stored.Key) bool {
	matches := func(pattern, text string) bool { return regexp.MustCompile(wildcards(pattern)).MatchString(text) }
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		id, namespace := splitSurge(pattern, defaultNamespace)
		return matches(id, key.ID) && matches(namespace, key.Namespace)
	})
}

func (d *Drainer) surges(settings Settings, s service) bool {
	return s.count > 0 && !s.isPlugin && namesJob(settings.Surge, d.Cluster.Namespace(), s.taskGroup.job())
}

// wantsSurge is true a second time only if someone has undone the first, and the group would have an outage.
func (r *run) wantsSurge(s service) bool {
	staying := where(s.stayingOn(r.NodeIDs...), func(a allocation) bool { return !r.isInEmptiedPool(a.NodeID) })
	if s.isRaised() || len(staying) == 0 || !r.surges(r.Settings, s) {
		return false
	}
	return !r.surged[s.taskGroup] || s.hasOutage(staying[0].NodeID)
}

// surgeSize is as many as the drain stops at once.
func (s service) surgeSize(leavingIDs []string) int {
	leaving := len(s.stayingOn(leavingIDs...))
	return min(leaving, cmp.Or(s.maxParallel, leaving))
}

func hasOneWriter(v *api.VolumeRequest) bool {
	switch api.CSIVolumeAccessMode(v.AccessMode) {
	case api.CSIVolumeAccessModeSingleNodeWriter, api.CSIVolumeAccessModeMultiNodeSingleWriter, "single-node-single-writer":
		return !v.ReadOnly
	}
	return false
}

// surgeObstacle says why the group cannot have so many more allocations. It is empty if nothing is in the way.
func (s service) surgeObstacle(size int) string {
	switch {
	case hasVolume(s.spec, func(v *api.VolumeRequest) bool { return v.PerAlloc || v.Sticky }):
		return "each of its allocations has a volume of its own"
	case hasVolume(s.spec, hasOneWriter):
		return "it has a volume that takes one writer"
	case s.diskMigrates():
		return "its ephemeral disk migrates, and one more allocation would serve from an empty one"
	case s.spec.Scaling != nil && int64(s.count+size) > valueOf(s.spec.Scaling.Max):
		return fmt.Sprintf("it would need a count of %d, and its scaling.max is %d", s.count+size, valueOf(s.spec.Scaling.Max))
	case !s.reschedules():
		return "it never reschedules, so if the extra allocation failed, the way back to its count would stop a healthy one"
	}
	return s.halt()
}

func (s service) reschedules() bool {
	policy := valueOf(s.spec.ReschedulePolicy)
	return valueOf(policy.Unlimited) || valueOf(policy.Attempts) > 0
}

// unreplaced are the failed allocations that still have their places.
func (s service) unreplaced() []allocation {
	return where(s.allocations, func(a allocation) bool {
		return a.ClientStatus == api.AllocClientStatusFailed && a.DesiredStatus == api.AllocDesiredStatusRun && s.latest(a.Name).ID == a.ID
	})
}

// mayBeLowered is false while Nomad counts a failed allocation as one of the group's: a lower count would stop a healthy one.
// It does not count one that is due to be rescheduled, and cannot be.
func (s service) mayBeLowered() bool {
	isHeldUp := s.blocked != nil || s.halt() != ""
	return !slices.ContainsFunc(s.unreplaced(), func(a allocation) bool { return !a.DesiredTransition.ForceReschedule || !isHeldUp })
}

// isRaised is false of a surge that has its old count again, and is not over yet.
func (s service) isRaised() bool { return s.isSurged && s.count > s.job.surges[s.Name].From }

func isActive(deployment api.Deployment) bool {
	ended := []string{"", api.DeploymentStatusSuccessful, api.DeploymentStatusFailed, api.DeploymentStatusCancelled}
	return !slices.Contains(ended, deployment.Status)
}

// beginSurges scales nothing unless all can be scaled. A group whose job has a deployment under way is left for a later look.
func (r *run) beginSurges(ctx context.Context, unsurged []service) (doubt *notice.Notice, err error) {
	for _, s := range unsurged {
		if obstacle := s.surgeObstacle(s.surgeSize(r.leavingIDs)); obstacle != "" {
			return cannotSurge(s, obstacle), nil
		}
	}
	for _, s := range unsurged {
		err := r.scale(ctx, s, func(live *stored.Job, _ stored.Surge, _ bool) error {
			// Another run may have surged the group since the look.
			if live.Counts()[s.Name] != s.count {
				return stored.ErrScaleMustWait
			}
			err := live.SetSurge(ctx, r.client, s.Name, s.count, s.count+s.surgeSize(r.leavingIDs))
			r.surged[s.taskGroup] = r.surged[s.taskGroup] || err == nil
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// scale hands the job to write as it is at this moment. A scale that has to wait is no error: the next look leads to it again.
func (r *run) scale(ctx context.Context, s service, write func(live *stored.Job, surge stored.Surge, isSurged bool) error) error {
	r.scaling.Lock()
	defer r.scaling.Unlock()
	defer r.jobs.forget(s.taskGroup.job())
	j, err := readJob(ctx, r.client, s.taskGroup.job())
	if j.live == nil || err != nil {
		return err
	}
	surge, isSurged := j.surges[s.Name]
	if err := write(j.live, surge, isSurged); !errors.Is(err, stored.ErrScaleMustWait) {
		r.wrote()
		return err
	}
	return nil
}

// endSurges takes one step back towards the counts from before, and reports whether they hold.
func (r *run) endSurges(ctx context.Context, surged []service) (done bool, err error) {
	// A deployment covers the whole job, so a group that lacks health would hold up the way back of the others.
	lack := func(s service) int { return s.count - s.serving() }
	slices.SortStableFunc(surged, func(a, b service) int { return lack(b) - lack(a) })
	tried := map[stored.Key]bool{}
	for _, s := range surged {
		if !tried[s.taskGroup.job()] {
			tried[s.taskGroup.job()] = true
			if err := r.endSurge(ctx, s); err != nil {
				return false, err
			}
		}
	}
	isSettling := func(s service) bool {
		return r.restored[s.taskGroup] && (s.countOf(allocation.isLive) > s.count || s.isStarting())
	}
	return len(surged) == 0 && !slices.ContainsFunc(r.ownServices(), isSettling), nil
}

// endSurge takes two scales if a failed allocation is left. Nomad reschedules that in spite of the lower count, stops it again, and
// waits for it in the deployment. The second scale begins a deployment that can succeed.
func (r *run) endSurge(ctx context.Context, s service) error {
	if len(r.awaited(s.openMoves(r.leavingIDs...))) > 0 {
		// The extra allocation may be the only healthy one.
		return nil
	}
	hasLeftover := len(s.unreplaced()) > 0 || s.countOf(allocation.stays) > s.count
	if !s.mayBeLowered() || !s.isRaised() && hasLeftover {
		return ignoreDenial(rescheduleNow(ctx, r.client, s.taskGroup))
	}
	deployment, err := readDeployment(ctx, r.client, s.job.live)
	if err != nil {
		return err
	}
	if isActive(deployment) {
		cannotSucceed := s.serving() < max(s.count, valueOf(deployment.TaskGroups[s.Name]).DesiredTotal)
		if deployment.JobVersion == s.job.surges[s.Name].Version && cannotSucceed {
			failDeployment(ctx, r.client, deployment)
			r.jobs.forget(s.taskGroup.job())
		}
		return nil
	}
	r.restored[s.taskGroup] = true
	return r.scale(ctx, s, func(live *stored.Job, surge stored.Surge, isSurged bool) error {
		switch {
		case !isSurged:
			return stored.ErrScaleMustWait
		case len(s.unreplaced()) > 0:
			return live.SetSurge(ctx, r.client, s.Name, surge.From, surge.From)
		}
		return live.EndSurge(ctx, r.client, s.Name, surge)
	})
}
