package acctest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// Answer takes the three results of a call of Nomad's client, and gives the first unless the call failed.
func Answer[T, Meta any](value T, _ Meta, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// NewSecuredProject has a cluster of its own with ACLs, and gives the provider the management token.
func NewSecuredProject(t *testing.T, config string) *Project {
	t.Helper()
	p := NewProject(t, Own{ACL: true}, config)
	p.UseToken(devnomad.RootToken)
	return p
}

// UseToken hands the provider a token through the environment.
func (p *Project) UseToken(secret string) { p.Env = append(p.Env, "NOMAD_TOKEN="+secret) }

// PutPolicy makes one that Terraform does not manage.
func (p *Project) PutPolicy(name, rules string) {
	p.T.Helper()
	_, err := p.Nomad.API.ACLPolicies().Upsert(&api.ACLPolicy{Name: name, Rules: rules}, nil)
	Check(p.T, err)
}

// Token makes an ACL token with these rules.
func (p *Project) Token(rules string) string {
	p.T.Helper()
	name := fmt.Sprintf("policy-%d", lastID.Add(1))
	p.PutPolicy(name, rules)
	return Answer(p.Nomad.API.ACLTokens().Create(&api.ACLToken{Type: "client", Policies: []string{name}}, nil))(p.T).SecretID
}

// TokenOf is nil if Nomad refuses the secret.
func (p *Project) TokenOf(secret string) *api.ACLToken {
	token, _, _ := p.Nomad.API.ACLTokens().Self(&api.QueryOptions{AuthToken: secret})
	return token
}

// ClientTokens leaves out the management tokens.
func (p *Project) ClientTokens() []*api.ACLTokenListStub {
	p.T.Helper()
	return slices.DeleteFunc(Answer(p.Nomad.API.ACLTokens().List(nil))(p.T), func(token *api.ACLTokenListStub) bool {
		return token.Type != "client"
	})
}

// Roles lists all.
func (p *Project) Roles() []*api.ACLRoleListStub {
	p.T.Helper()
	return Answer(p.Nomad.API.ACLRoles().List(nil))(p.T)
}

// BindingRules lists all.
func (p *Project) BindingRules() []*api.ACLBindingRuleListStub {
	p.T.Helper()
	return Answer(p.Nomad.API.ACLBindingRules().List(nil))(p.T)
}

// WorkloadIdentity runs a job with the project's ID, and gives its task's token.
func (p *Project) WorkloadIdentity() string {
	p.T.Helper()
	p.RunOutside(`group "g" {
		task "t" {
		  driver = "raw_exec"
		  identity { env = true }
		  config {
		    command = "/bin/sh"
		    args    = ["-c", "printenv NOMAD_TOKEN > local/token; exec sleep 3600"]
		  }
		  resources {
		    cpu    = 1
		    memory = 10
		  }
		}
	}`)
	var token string
	p.Until("the task has written its token", func() bool {
		token = p.TaskFile("t/local/token")
		return strings.HasSuffix(token, "\n")
	})
	return strings.TrimSpace(token)
}

// An Issuer stands for an identity provider. Its keys are in PEM form.
type Issuer struct {
	PrivateKey, PublicKey string
	// JWT is signed with them, and has the subject "ci" and the audience "nomad".
	JWT string
}

// NewIssuer makes a key.
func NewIssuer(t *testing.T) Issuer {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	Check(t, err)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	Check(t, err)
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Subject: "ci", Audience: []string{"nomad"}, IssuedAt: jwt.NewNumericDate(time.Now()),
		ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour)),
	}).SignedString(key)
	Check(t, err)
	return Issuer{
		PrivateKey: string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		PublicKey:  string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})), JWT: signed,
	}
}
