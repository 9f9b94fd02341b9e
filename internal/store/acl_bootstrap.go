package store

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// FindBootstrap gives the secret's token. That is nil if the secret is empty, or was revoked while the client's own
// credentials hold. If Nomad accepts neither, as before its bootstrap, the error is its refusal.
func FindBootstrap(ctx context.Context, client cluster.Client, secret string) (*api.ACLToken, error) {
	if secret != "" {
		token, err := client.As(secret).Self(ctx)
		if err == nil {
			return &token, nil
		}
		if !cluster.IsDenied(err) || !client.Cluster().HasCredentials() {
			return nil, err
		}
	}
	return nil, client.Probe(ctx)
}

// Bootstrap makes sure that the secret is a management token. If ACLs have not been bootstrapped, it becomes the first.
// The warning is for a region that does not accept the token yet.
func Bootstrap(ctx context.Context, client cluster.Client, secret string) (token api.ACLToken, warning *notice.Notice, err error) {
	client = client.As(secret)
	token, err = client.Self(ctx)
	if !cluster.IsDenied(err) {
		return token, nil, cmp.Or(err, checkManagement(token))
	}
	made, err := cluster.Call[api.ACLToken](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/acl/bootstrap", Body: api.BootstrapRequest{BootstrapSecret: secret}, Repeat: cluster.Freely,
	})
	limit := replicationLimit
	switch {
	case err != nil && !errors.Is(err, cluster.ErrBootstrapped):
		return token, nil, err
	case err != nil && !cluster.MayHaveLanded(err):
		limit = replicationLag
	}
	// Nomad says "already done" for our own secret too, so only the token itself can tell who won.
	err = pollReplica(ctx, client, limit, func() (done bool, err error) {
		token, err = client.Self(ctx)
		if cluster.IsDenied(err) {
			return false, nil
		}
		return true, err
	})
	switch {
	case err == nil:
		return token, nil, checkManagement(token)
	case made.AccessorID != "":
		return made, notice.New("The token could not be read back",
			"Nomad has bootstrapped its ACLs, but has not accepted the token since: %v.", err), nil
	case errors.Is(err, errNotShown):
		err = cannotRepeat("does not accept this secret")
	}
	return token, nil, err
}

// CheckNewSecret is for the plan of another secret than the former one, which is empty if it was write-only.
// It fails if Nomad shows that it has been bootstrapped, and that the new secret is no management token.
func CheckNewSecret(ctx context.Context, client cluster.Client, former, secret string) error {
	token, err := client.As(secret).Self(ctx)
	switch {
	case err == nil:
		return checkManagement(token)
	case !cluster.IsDenied(err):
		return nil
	}
	found, err := FindBootstrap(ctx, client, former)
	if found != nil || err == nil && client.Cluster().HasCredentials() {
		return cannotRepeat("does not accept the new secret")
	}
	return nil
}

func checkManagement(token api.ACLToken) error {
	if token.Type != Management {
		return cannotRepeat("has this secret only as a client token")
	}
	return nil
}

func cannotRepeat(finding string) error {
	return notice.New("A bootstrap cannot be repeated", "Nomad has bootstrapped its ACLs already, and %s. Nothing was changed.\n\n"+
		"If you have changed the secret, put the earlier one back. Only Nomad can make further management tokens: to move to one "+
		`and revoke the first, follow "Replacing the management token" in the guide "A cluster with ACLs".`+"\n\n"+
		"Otherwise check the address, and give the secret of any management token. If none is left, reset the bootstrap on the leader.",
		finding)
}
