package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/nomad/api"
	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// Each resource depends on the one before, so that the requests come in one order.
const aclConfig = `
variable "rev" {}

provider "nomad" {
  secret_id     = "` + devnomad.RootToken + `"
  ready_timeout = "30s"
}

resource "nomad_acl_bootstrap" "this" { secret_id = "` + devnomad.RootToken + `" }

resource "nomad_acl_policy" "this" {
  name        = "nodes"
  description = var.rev
  rules_hcl   = "node { policy = \"read\" }"
  depends_on  = [nomad_acl_bootstrap.this]
}

resource "nomad_acl_role" "this" {
  name        = "ops"
  description = var.rev
  policy { name = nomad_acl_policy.this.name }
}

resource "nomad_acl_token" "this" {
  name           = var.rev
  type           = "client"
  expiration_ttl = "1h"
  role { id = nomad_acl_role.this.id }
}

resource "nomad_acl_auth_method" "this" {
  name           = "sso"
  type           = "OIDC"
  token_locality = "local"
  max_token_ttl  = "1h"
  config {
    oidc_discovery_url = "https://idp.invalid"
    oidc_client_id     = var.rev
    oidc_client_secret = "not-a-secret"
  }
  depends_on = [nomad_acl_token.this]
}

resource "nomad_acl_binding_rule" "this" {
  auth_method = nomad_acl_auth_method.this.name
  description = var.rev
  bind_type   = "management"
}`

func aclObjects(ctx context.Context, l *lab.Lab, random *rand.Rand) (string, error) {
	unharmed, err := aclLife(ctx, l, devnomad.Pass, 0)
	if err != nil {
		return "", err
	}
	var lives errgroup.Group
	var hits atomic.Int64
	// Each has an agent of its own.
	lives.SetLimit(6)
	for _, f := range requestFaults {
		positions := random.Perm(slices.Max(unharmed))
		for _, position := range positions[:size(len(positions), 1)] {
			lives.Go(func() error {
				return l.Within(func(l *lab.Lab) error {
					requests, err := aclLife(ctx, l, f.fault, position+1)
					hits.Add(runsHit(requests, position))
					if err != nil {
						return fmt.Errorf("%s at request %d: %w", f.name, position+1, err)
					}
					return nil
				})
			})
		}
	}
	err = lives.Wait()
	return fmt.Sprintf("%d runs hit; each succeeded, and left one of each and a token that works and expires", hits.Load()), err
}

// aclLife fails the nth request of a create, an update and a destroy, and counts the requests of each.
func aclLife(ctx context.Context, l *lab.Lab, fault devnomad.Fault, nth int) (requests []int, err error) {
	nomad, err := l.Agent(ctx, devnomad.Options{ACL: true, Unbootstrapped: true})
	if err != nil {
		return nil, err
	}
	proxy, err := l.Proxy(nomad)
	if err != nil {
		return nil, err
	}
	workspace, err := l.Workspace(proxy.Address, aclConfig)
	if err != nil {
		return nil, err
	}
	for _, step := range []struct {
		command []string
		rev     string
	}{{tfcli.Apply, "1"}, {tfcli.Apply, "2"}, {tfcli.Destroy, ""}} {
		proxy.Inject(fault.Nth(nth))
		_, err := workspace.Run(ctx, slices.Concat(step.command, []string{"-var=rev=" + cmp.Or(step.rev, "2")})...)
		requests = append(requests, len(proxy.Requests()))
		err = errors.Join(err, checkACLObjects(nomad, workspace, step.rev))
		if err != nil {
			return requests, err
		}
	}
	return requests, nil
}

// checkACLObjects wants one of each at this revision, or none without one.
func checkACLObjects(nomad *devnomad.Agent, workspace *tfcli.Workspace, rev string) error {
	var got []string
	var errs []error
	for _, list := range []string{"policies", "roles", "tokens", "binding-rules", "auth-methods"} {
		var listed []struct{ Name, Description, Type string }
		_, err := nomad.API.Raw().Query("/v1/acl/"+list, &listed, nil)
		errs = append(errs, err)
		for _, object := range listed {
			switch {
			case list == "auth-methods":
				method, _, err := nomad.API.ACLAuthMethods().Get(object.Name, nil)
				if err != nil {
					return err
				}
				got = append(got, method.Config.OIDCClientID)
			case object.Type != "management":
				got = append(got, cmp.Or(object.Description, object.Name))
			}
		}
	}
	state, err := workspace.State()
	if want := strings.Fields(strings.Repeat(rev+" ", 5)); !slices.Equal(got, want) || rev == "" && len(state) > 0 {
		errs = append(errs, fmt.Errorf("Nomad has the revisions %q, want %q; the state has %d resources", got, want, len(state)))
	}
	if rev != "" {
		secret := strings.Trim(string(state["nomad_acl_token.this"].Attributes["secret_id"]), `"`)
		if token, _, err := nomad.API.ACLTokens().Self(&api.QueryOptions{AuthToken: secret}); err != nil || token.ExpirationTime == nil {
			errs = append(errs, errors.Join(errors.New("the state's token does not work, or never expires"), err))
		}
	}
	return errors.Join(append(errs, err)...)
}
