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
		err = notice.New("ACLs were bootstrapped with another secret",
			"Nomad was bootstrapped already, and does not accept this secret: another secret won, "+
				"or this token was revoked. Nothing was changed. Check the address, and give the secret of a management token. "+
				"If you have none, "+
				"someone else may control the cluster: replace it, or reset its bootstrap on the leader.")
	}
	return token, nil, err
}

func checkManagement(token api.ACLToken) error {
	if token.Type != Management {
		return notice.New("ACLs were bootstrapped with another secret",
			"Nomad was bootstrapped already, and this secret is only a client token. "+
				"Give the secret of a management token.")
	}
	return nil
}
