package acl

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// What the family's data sources share.

const ownOnly = " A client token is shown only its own, and a warning says so."

// warnIfShortened speaks up where Nomad does not: it answers a client token with a part of the list.
func warnIfShortened(ctx context.Context, client cluster.Client, plural string) (*notice.Notice, error) {
	own, err := client.Self(ctx)
	// Older releases refuse to show a client without a token its own.
	if err != nil && !cluster.IsDenied(err) || own.Type == store.Management {
		return nil, err
	}
	return notice.New("The list may be incomplete", "Nomad shows this token only its own %s. To list them all, use a management token.",
		plural), nil
}
