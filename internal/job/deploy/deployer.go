package deploy

import (
	"context"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
)

// A Deployer serves the jobs of one provider configuration. It holds what their calls pass to each other within the process.
type Deployer struct {
	Cluster *cluster.Cluster
	Ledger  *ledger.Ledger
	// Progress is told how a rollout goes.
	Progress func(ctx context.Context, text string)
	Expected Expected
	// AdoptExisting lets the plan of a create pass if Nomad has an equal job.
	AdoptExisting bool

	// parsed goes from the second plan to its apply.
	parsed stored.Parsed
	// refreshed goes from a refresh to the plan of a tainted resource.
	refreshed refreshedJobs
	// released goes from the delete of a replacement to its create.
	released ledger.Handovers[Predecessor]
}

// A caller is the deployer at work for one resource.
type caller struct {
	*Deployer
	holder ledger.Holder
}

// Thing is the ledger's name for a job. Without a region, it is in that of the agent.
func Thing(key stored.Key) ledger.Thing {
	if key.Region == "" {
		return ledger.Thing{Name: key.String(), ByDefault: true}
	}
	return ledger.Thing{Name: key.String(), Place: fmt.Sprintf("region %q", key.Region)}
}
