package store

import (
	"crypto/ed25519"
	"encoding/base64"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const readNodes = `node { policy = "read" }`

// A judged value can be put to its check, and to Nomad.
type judged struct {
	accepted bool
	check    func() error
	create   func(*testing.T, cluster.Client) error
}

func judge[T any](accepted bool, in Store[T], check func(T) error, value T) judged {
	return judged{accepted, func() error { return check(value) }, func(t *testing.T, client cluster.Client) error {
		t.Helper()
		_, err := in.Create(t.Context(), client, ObjectKey{Name: "a"}, value)
		return err
	}}
}

func policyFor(accepted bool, workload *api.JobACL) judged {
	return judge(accepted, Policies, CheckPolicy, Policy{Name: "a", Rules: readNodes, JobACL: workload})
}

func methodOf(kind string, config api.ACLAuthMethodConfig) AuthMethod {
	return AuthMethod{Name: "a", Type: kind, TokenLocality: "local", MaxTokenTTL: Duration(time.Hour), Config: config}
}

func method(accepted bool, kind string, config api.ACLAuthMethodConfig) judged {
	return judge(accepted, AuthMethods, CheckAuthMethod, methodOf(kind, config))
}

func rule(accepted bool, bindType, bindName string) judged {
	return judge(accepted, BindingRules, CheckBindingRule, BindingRule{AuthMethod: "a", BindType: bindType, BindName: bindName})
}

// Roles and rules come after what they refer to.
var aclCases = []judged{
	policyFor(true, nil),
	policyFor(true, &api.JobACL{Namespace: "n"}),
	policyFor(true, &api.JobACL{Namespace: "n", JobID: "j", Group: "g", Task: "t"}),
	policyFor(false, &api.JobACL{JobID: "j"}),
	policyFor(false, &api.JobACL{Namespace: "n", Group: "g"}),
	policyFor(false, &api.JobACL{Namespace: "n", JobID: "j", Task: "t"}),

	judge(false, Roles, CheckRole, Role{Name: "a"}),
	judge(true, Roles, CheckRole, Role{Name: "a", Policies: []api.ACLRolePolicyLink{{Name: "a"}}}),

	judge(true, Tokens, CheckToken, Token{Type: Management}),
	judge(true, Tokens, CheckToken, Token{Type: "client", Policies: []string{"none"}}),
	judge(true, Tokens, CheckToken, Token{Type: "client", Roles: []api.ACLTokenRoleLink{{Name: "a"}}}),
	judge(false, Tokens, CheckToken, Token{Type: "client"}),
	judge(false, Tokens, CheckToken, Token{Type: Management, Policies: []string{"a"}}),
	judge(false, Tokens, CheckToken, Token{Type: Management, Roles: []api.ACLTokenRoleLink{{Name: "a"}}}),

	method(true, "JWT", api.ACLAuthMethodConfig{JWKSURL: "https://a.invalid"}),
	method(true, "JWT", api.ACLAuthMethodConfig{OIDCDiscoveryURL: "https://a.invalid"}),
	method(true, "JWT", api.ACLAuthMethodConfig{JWTValidationPubKeys: []string{"a"}}),
	method(true, "OIDC", api.ACLAuthMethodConfig{OIDCDiscoveryURL: "https://a.invalid", OIDCClientID: "a"}),
	method(false, "JWT", api.ACLAuthMethodConfig{}),
	method(false, "OIDC", api.ACLAuthMethodConfig{OIDCDiscoveryURL: "https://a.invalid"}),
	method(false, "OIDC", api.ACLAuthMethodConfig{OIDCClientID: "a"}),

	rule(true, "role", "a"),
	rule(true, Management, ""),
	rule(false, "policy", ""),
	rule(false, Management, "a"),
}

func TestACLChecks(t *testing.T) {
	for i, c := range aclCases {
		if err := c.check(); (err == nil) != c.accepted {
			t.Errorf("case %d: got %v, want accepted to be %t", i, err, c.accepted)
		}
	}
}

func TestAccACLChecks_AgreeWithNomad(t *testing.T) {
	agent := acctest.Own{ACL: true, Release: "1.11.3"}.Get(t)
	connection, err := cluster.New(cluster.Config{Address: agent.Address, Token: devnomad.RootToken, ReadyTimeout: time.Second})
	acctest.Check(t, err)
	for i, c := range aclCases {
		if err := c.create(t, connection.ForApply()); (err == nil) != c.accepted {
			t.Errorf("case %d: got %v, want accepted to be %t", i, err, c.accepted)
		}
	}
	wantAccepted(t, policyNames, func(name string) error {
		return store(t.Context(), connection.ForApply(), Policies, ObjectKey{Name: name}, Policy{Name: name, Rules: readNodes})
	})
}

func TestAuthMethod_HoldsWhatNomadShowsAsRedacted(t *testing.T) {
	with := func(secret, key string) AuthMethod {
		return methodOf("OIDC", api.ACLAuthMethodConfig{
			OIDCClientSecret: secret, OIDCClientAssertion: &api.OIDCClientAssertion{PrivateKey: &api.OIDCClientAssertionKey{PemKey: key}},
		})
	}
	live, sent := &Object[AuthMethod]{Value: with(redacted, redacted)}, with("hush", "key")
	acctest.Equal(t, "holds both", live.holds(sent), true)
	acctest.Equal(t, "holds one", live.holds(with("hush", "")), false)
	acctest.Equal(t, "what is sent afterwards", sent.Secrets()[ClientSecret]+sent.Secrets()[PrivateKey], "hushkey")
}

func TestPublicKey_PEM(t *testing.T) {
	public, _, err := ed25519.GenerateKey(nil)
	acctest.Check(t, err)
	text, err := PublicKey{KeyType: "OKP", Curve: "Ed25519", X: base64.RawURLEncoding.EncodeToString(public)}.PEM()
	acctest.Check(t, err)
	parsed, err := jwt.ParseEdPublicKeyFromPEM([]byte(text))
	acctest.Check(t, err)
	acctest.Equal(t, "the same key", public.Equal(parsed), true)

	for _, bad := range []PublicKey{{KeyType: "EC", Curve: "P-256"}, {KeyType: "RSA", Modulus: "!", Exponent: "AQAB"}} {
		if _, err := bad.PEM(); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}
