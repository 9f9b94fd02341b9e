package deploy

import (
	"slices"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/holder"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// claimQuiet is how long a job that is given up waits for another resource to want it, as when a list of IDs shifts.
const claimQuiet = 2 * time.Second

// Claims tell the resources of one apply what the others have done to a job.
type Claims = holder.Claims[deeds]

type claim = holder.Claim[deeds]

// deeds are what this apply has done under one ID and namespace, in any region.
type deeds struct {
	// stopped holds each job as it was before.
	stopped []*job.Job
	written []job.Stamp
	// purged are the counts that went with a purge, and toPurge is one that was put off.
	purged  job.Counts
	toPurge bool
	// released are the jobs that the delete of a replacement has left to the create under this name.
	released []Former
}

func (d deeds) found(key job.Key, live *job.Job) Found {
	found := Found{Job: live, Written: live != nil && slices.Contains(d.written, live.Stamp()), ToPurge: d.toPurge && !live.Runs()}
	if at := slices.IndexFunc(d.stopped, func(j *job.Job) bool { return key.Matches(j.Key()) }); at >= 0 {
		found.Stopped = d.stopped[at]
	}
	return found
}

// A Deployer applies and destroys the jobs of one provider configuration.
type Deployer struct {
	Cluster  *cluster.Cluster
	Claims   *Claims
	Progress func(string)
}

// take notes that the configuration wants the job. A guess at its region makes way for what is known now.
func (d Deployer) take(key job.Key, guess string) {
	claim := d.Claims.Lock(key.String())
	defer claim.Unlock()
	claim.Settle(guess, key.Region)
}
