package store

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A Novelty is an argument that Nomad has had only since some release. Older servers refuse it, or drop it without a word.
type Novelty struct{ Argument, Since string }

// Check fails only if Nomad says that it has an older server.
func (n Novelty) Check(ctx context.Context, client cluster.Client) error {
	// If the servers cannot be listed, the write itself shows what they make of the argument.
	if older, _ := client.ServerBefore(ctx, n.Since); older != "" {
		return n.refusal("a server runs " + older)
	}
	return nil
}

func (n Novelty) refusal(evidence string) error {
	return notice.New("This needs a newer Nomad", "%s needs Nomad %s or later, and %s. Upgrade the servers first, or remove %[1]s.",
		n.Argument, n.Since, evidence)
}
