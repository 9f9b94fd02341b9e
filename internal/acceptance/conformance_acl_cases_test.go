package acceptance

import (
	"strconv"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const readNodes = `node { policy = "read" }`

var (
	withACLs = acctest.Own{ACL: true}

	namedACLs    = habitat{family: "ACL objects with names", agent: withACLs}
	assignedACLs = habitat{family: "ACL objects with IDs", agent: withACLs, prepare: func(p *acctest.Project) {
		p.PutPolicy("nodes", readNodes)
		writeMethod(p, "nomad")
	}}
)

var bootstrapCase = conformanceCase{
	habitat: habitat{agent: acctest.Own{ACL: true, Unbootstrapped: true}}, assigned: true, notImported: []string{"secret_id", "timeouts"},
	arguments: "secret_id = " + strconv.Quote(devnomad.RootToken) + `
		timeouts { update = "one" == lower("TWO") ? "2m" : "1m" }`,
	writeOnly: []string{"secret_id =", "secret_id_wo ="},
	importID: func(p *acctest.Project) string {
		own, _, err := p.Nomad.API.ACLTokens().Self(nil)
		acctest.Check(p.T, err)
		return own.AccessorID
	},
}

var policyCase = conformanceCase{
	habitat: namedACLs, object: true, importID: fixedID("subject"),
	arguments: `
		name        = "subject"
		description = "one"
		rules_hcl   = ` + strconv.Quote(readNodes) + `
		job_acl { job_id = "web" }`,
	live: func(p *acctest.Project) (words []string) {
		for _, policy := range acctest.Answer(p.Nomad.API.ACLPolicies().List(nil))(p.T) {
			words = append(words, policy.Description)
		}
		return words
	},
	write: func(p *acctest.Project, word string) {
		_, err := p.Nomad.API.ACLPolicies().Upsert(&api.ACLPolicy{Name: "subject", Description: word, Rules: readNodes}, nil)
		acctest.Check(p.T, err)
	},
}

var roleCase = conformanceCase{
	habitat: assignedACLs, object: true, assigned: true, importID: func(p *acctest.Project) string { return p.Roles()[0].ID },
	arguments: `
		name        = "subject"
		description = "one"
		policy { name = "nodes" }`,
	live: func(p *acctest.Project) (words []string) {
		for _, role := range p.Roles() {
			words = append(words, role.Description)
		}
		return words
	},
	write: func(p *acctest.Project, word string) {
		role := &api.ACLRole{Name: "subject", Description: word, Policies: []*api.ACLRolePolicyLink{{Name: "nodes"}}}
		send := p.Nomad.API.ACLRoles().Create
		for _, live := range p.Roles() {
			role.ID, send = live.ID, p.Nomad.API.ACLRoles().Update
		}
		acctest.Answer(send(role, nil))(p.T)
	},
}

var tokenCase = conformanceCase{
	habitat: assignedACLs, object: true, assigned: true, nameless: true,
	importID: func(p *acctest.Project) string { return p.ClientTokens()[0].AccessorID },
	arguments: `
		name     = "one"
		type     = "client"
		policies = ["b", "a"]`,
	writeOnly: []string{"policies =", "secret_id_wo = \"3b9f1c64-8d27-4e05-a1f3-6c2e9d40b758\"\npolicies ="}, writeOnlySince: "2.0.3",
	live: func(p *acctest.Project) (words []string) {
		for _, token := range p.ClientTokens() {
			words = append(words, token.Name)
		}
		return words
	},
	write: func(p *acctest.Project, word string) {
		token, send := &api.ACLToken{Name: word, Type: "client", Policies: []string{"a", "b"}}, p.Nomad.API.ACLTokens().Create
		for _, live := range p.ClientTokens() {
			token.AccessorID, send = live.AccessorID, p.Nomad.API.ACLTokens().Update
		}
		acctest.Answer(send(token, nil))(p.T)
	},
}

func writeMethod(p *acctest.Project, word string) {
	acctest.Answer(p.Nomad.API.ACLAuthMethods().Create(&api.ACLAuthMethod{
		Name: "subject", Type: "OIDC", TokenLocality: "local", MaxTokenTTL: time.Hour,
		Config: &api.ACLAuthMethodConfig{OIDCDiscoveryURL: "https://idp.invalid", OIDCClientID: word, OIDCClientSecret: "theirs"},
	}, nil))(p.T)
}

var authMethodCase = conformanceCase{
	habitat: namedACLs, object: true, importID: fixedID("subject"), notImported: []string{"config.oidc_client_secret"}, holdsSecret: true,
	arguments: `
		name           = "subject"
		type           = "OIDC"
		token_locality = "local"
		max_token_ttl  = "1h0m0s"
		config {
		  oidc_discovery_url = "https://idp.invalid"
		  oidc_client_id     = "one"
		  oidc_client_secret = "not-a-secret"
		}`,
	live: func(p *acctest.Project) (words []string) {
		for _, stub := range acctest.Answer(p.Nomad.API.ACLAuthMethods().List(nil))(p.T) {
			words = append(words, acctest.Answer(p.Nomad.API.ACLAuthMethods().Get(stub.Name, nil))(p.T).Config.OIDCClientID)
		}
		return words
	},
	write: writeMethod, writeOnly: []string{"oidc_client_secret =", "oidc_client_secret_wo ="},
}

var bindingRuleCase = conformanceCase{
	habitat: assignedACLs, object: true, assigned: true, nameless: true,
	importID: func(p *acctest.Project) string { return p.BindingRules()[0].ID },
	arguments: `
		auth_method = "subject"
		description = "one"
		bind_type   = "policy"
		bind_name   = "nodes"`,
	live: func(p *acctest.Project) (words []string) {
		for _, rule := range p.BindingRules() {
			words = append(words, rule.Description)
		}
		return words
	},
	write: func(p *acctest.Project, word string) {
		rule := &api.ACLBindingRule{AuthMethod: "subject", Description: word, BindType: "policy", BindName: "nodes"}
		send := p.Nomad.API.ACLBindingRules().Create
		for _, live := range p.BindingRules() {
			rule.ID, send = live.ID, p.Nomad.API.ACLBindingRules().Update
		}
		acctest.Answer(send(rule, nil))(p.T)
	},
}
