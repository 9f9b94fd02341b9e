package acceptance

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// eachOfAKind is enough for a configuration of one type not to be a small one.
const eachOfAKind = 14

// listedKinds are the types with a catalog. "one" stands where someone else will write.
var listedKinds = map[string]string{
	"nomad_variable":  `path = "app-${count.index}"` + "\n" + `items = { word = "one" }`,
	"nomad_namespace": `name = "app-${count.index}"` + "\n" + `description = "one"`,
	"nomad_node_pool": `name = "app-${count.index}"` + "\n" + `description = "one"`,
	"nomad_acl_policy": `name = "app-${count.index}"
		description = "one"
		rules_hcl   = "node { policy = \"read\" }"
		job_acl { job_id = "web" }`,
	"nomad_acl_role": `name = "app-${count.index}"
		description = "one"
		policy { name = "nodes" }`,
	"nomad_acl_token": `name = "one"
		type     = "client"
		policies = ["nodes"]`,
	"nomad_acl_auth_method": `name = "app-${count.index}"
		type           = "JWT"
		token_locality = "local"
		max_token_ttl  = "1h"
		config {
		  jwks_url     = "https://keys.invalid"
		  bound_issuer = ["one"]
		}`,
	"nomad_acl_binding_rule": `auth_method = "outside"
		bind_type = "policy"
		bind_name = "one"`,
	"nomad_dynamic_host_volume_registration": `name = "app-${count.index}"
		node_id    = local.node
		host_path  = "/tmp"
		parameters = { word = "one" }
		capability {
		  access_mode     = "single-node-writer"
		  attachment_mode = "file-system"
		}`,
}

func many(typeNames ...string) (config string) {
	for _, name := range typeNames {
		config += fmt.Sprintf("resource %q \"many\" {\ncount = %d\n%s\n}\n", name, eachOfAKind, listedKinds[name])
	}
	return config
}

func platformProject(t *testing.T, typeNames ...string) *acctest.Project {
	t.Helper()
	agent, config := withACLs, many(typeNames...)
	if strings.Contains(config, "host_volume") {
		agent.Client, agent.Since = true, acctest.HostVolumesSince
	}
	p := acctest.NewProject(t, agent, config)
	p.UseToken(devnomad.RootToken)
	nameNode(p)
	p.PutPolicy("nodes", readNodes)
	acctest.Answer(p.Nomad.API.ACLAuthMethods().Create(&api.ACLAuthMethod{
		Name: outside, Type: "JWT", TokenLocality: "local", MaxTokenTTL: 3600e9,
		Config: &api.ACLAuthMethodConfig{JWKSURL: "https://keys.invalid"},
	}, nil))(t)
	return p
}

func TestAccPlatform_EachTypeSharesAListAndStillFindsEveryChange(t *testing.T) {
	t.Parallel()
	for _, typeName := range acctest.Matrix(t, slices.Sorted(maps.Keys(listedKinds)), "nomad_variable", "nomad_acl_token") {
		t.Run(typeName, func(t *testing.T) {
			p := platformProject(t, typeName)
			p.Apply()
			p.Proxy.Requests()
			p.PlanNothing()
			// Ten may be read by name before a whole list is earned.
			if requests := p.Requests(acctest.AnyRequest); len(requests) > 11 {
				t.Errorf("a plan of %d unchanged objects made %d requests: %q", eachOfAKind, len(requests), requests)
			}

			// A copy of the state edits every object and deletes one, so the list is asked about some of each.
			twin := acctest.ProjectOn(t, p.Nomad,
				strings.NewReplacer(`"one"`, `"two"`, fmt.Sprint("= ", eachOfAKind),
					fmt.Sprint("= ", eachOfAKind-1)).Replace(many(typeName)))
			twin.UseToken(devnomad.RootToken)
			nameNode(twin)
			twin.Write("terraform.tfstate", p.Read("terraform.tfstate"))
			twin.Apply()
			p.Plan().Has(fmt.Sprintf("1 to add, %d to change, 0 to destroy", eachOfAKind-1))
		})
	}
}

func TestAccPlatform_PlansInTwentyRequests(t *testing.T) {
	p := acctest.NewSecuredProject(t, many("nomad_variable", "nomad_acl_policy", "nomad_acl_token")+acctest.ManyJobs)
	p.Edit("count   = 40", "count = 14")
	p.Apply()
	for _, parallelism := range []string{"-parallelism=1", "-parallelism=10", "-parallelism=60"} {
		p.Proxy.Requests()
		p.Run("plan", "-detailed-exitcode", parallelism)
		if requests := p.Requests(acctest.AnyRequest); len(requests) > 20 {
			t.Errorf("%s made %d requests: %q", parallelism, len(requests), requests)
		}
	}

	// A proxy that passes no list is no outage.
	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).On(`^GET /v1/(jobs|vars|acl/policies|acl/tokens)(\?|$)`))
	p.PlanNothing().Lacks("not reachable")
	acctest.Equal(t, "things read by name", len(p.Requests(`^GET /v1/(job|var|acl/policy|acl/token)/`)), 4*eachOfAKind)
}

func TestAccPlatform_WhatAListLacksIsReadByName(t *testing.T) {
	p := acctest.NewSecuredProject(t, many("nomad_variable"))
	p.Apply()
	p.UseToken(p.Token(`namespace "default" {
		  variables {
		    path "other/*" { capabilities = ["list"] }
		  }
		}`))
	p.Fail("plan").Has("read on the variable's path").Lacks("to add")
}

func TestAccPlatform_TwinClusterAtTheSameIndexesIsNoticed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, many("nomad_namespace"))
	p.Apply()
	// Only the hash tells a namespace from that of a cluster with the same history.
	p.RewriteAnswers(`^GET /v1/namespace`, `"Hash":"`, `"Hash":"AAAA`, `"one"`, `"two"`)
	p.Plan().Has(fmt.Sprintf("%d to change", eachOfAKind))
}

func TestAccPlatform_DeletedRoleShowsInEachToken(t *testing.T) {
	p := acctest.NewSecuredProject(t, many("nomad_acl_token"))
	p.PutPolicy("nodes", readNodes)
	role := acctest.Answer(p.Nomad.API.ACLRoles().Create(&api.ACLRole{Name: "r", Policies: []*api.ACLRolePolicyLink{{Name: "nodes"}}},
		nil))(t)
	p.Edit(`type     = "client"`, fmt.Sprintf("type = \"client\"\nrole { id = %q }", role.ID))
	p.Apply()
	_, err := p.Nomad.API.ACLRoles().Delete(role.ID, nil)
	acctest.Check(t, err)
	p.Plan().Has(fmt.Sprintf("%d to change", eachOfAKind))
}

func TestAccPlatform_SmallConfigurationDownloadsNoLargeList(t *testing.T) {
	p := acctest.NewSecuredProject(t, many("nomad_acl_policy"))
	const others = 700
	for i := range others {
		_, err := p.Nomad.API.ACLPolicies().Upsert(&api.ACLPolicy{
			Name: fmt.Sprint("other-", i), Description: strings.Repeat("x", 256), Rules: readNodes,
		}, nil)
		acctest.Check(t, err)
	}
	p.Apply()
	var listed atomic.Int64
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		answer := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		nomad.ServeHTTP(answer, r)
		listed.Add(int64(strings.Count(answer.Body.String(), `"Name"`)))
		nomad.ServeHTTP(w, r)
	}).On(`^GET /v1/acl/policies`))
	p.PlanNothing()
	acctest.Equal(t, "listed policies, with a prefix", listed.Swap(0), eachOfAKind)

	// Without a prefix the download is given up, and not tried again.
	p.Edit(`"app-${count.index}"`, `"${count.index}-app"`)
	p.Apply()
	p.Proxy.Requests()
	listed.Store(0)
	p.PlanNothing()
	acctest.Equal(t, "listed policies, without one", listed.Swap(0), others+eachOfAKind)
	acctest.Equal(t, "policies read by name", len(p.Requests(`^GET /v1/acl/policy/`)), eachOfAKind)

	p.Run("plan", "-target=nomad_acl_policy.many[1]", "-target=nomad_acl_policy.many[2]")
	acctest.Equal(t, "listed policies, for two", listed.Load(), 0)
}
