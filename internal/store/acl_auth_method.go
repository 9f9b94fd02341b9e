package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"
)

// redacted is what Nomad shows in place of a secret.
const redacted = "redacted"

var (
	// AuthMethods is their store.
	AuthMethods Store[AuthMethod] = authMethods{Named: namedAuthMethods}
	// AuthMethodsAwaitingDefault is for an apply that is known to take the default away from the method that has it.
	AuthMethodsAwaitingDefault Store[AuthMethod] = authMethods{Named: namedAuthMethods, awaitsDefault: true}
)

var namedAuthMethods = Named[AuthMethod]{
	Noun: "ACL auth method", Route: "/v1/acl/auth-method", ReadNeeds: needsManagement, WriteNeeds: needsManagement,
	Secrets: func(m AuthMethod) []string { return slices.Collect(maps.Values(m.Secrets())) },
	Text:    func(m *AuthMethod) *string { return &m.TokenNameFormat },
}

// An AuthMethod is written with its whole Config, secrets included.
type AuthMethod struct {
	Name, Type, TokenLocality, TokenNameFormat string
	MaxTokenTTL                                Duration
	Default                                    bool
	Config                                     api.ACLAuthMethodConfig
}

// The names of an auth method's secrets.
const (
	ClientSecret = "oidc_client_secret"
	PrivateKey   = "pem_key"
)

// Secrets gives those that are set, by their names.
func (m AuthMethod) Secrets() map[string]string {
	secrets := map[string]string{ClientSecret: m.Config.OIDCClientSecret}
	if assertion := m.Config.OIDCClientAssertion; assertion != nil && assertion.PrivateKey != nil {
		secrets[PrivateKey] = assertion.PrivateKey.PemKey
	}
	maps.DeleteFunc(secrets, func(_, value string) bool { return value == "" })
	return secrets
}

func (m AuthMethod) shown() AuthMethod {
	secrets := m.Secrets()
	if secrets[ClientSecret] != "" {
		m.Config.OIDCClientSecret = redacted
	}
	if secrets[PrivateKey] != "" {
		assertion := *m.Config.OIDCClientAssertion
		assertion.PrivateKey = new(*assertion.PrivateKey)
		assertion.PrivateKey.PemKey, m.Config.OIDCClientAssertion = redacted, &assertion
	}
	return m
}

// CheckAuthMethod refuses what Nomad is sure to, and a secret that is only Nomad's stand-in for one.
func CheckAuthMethod(m AuthMethod) error {
	for name, value := range m.Secrets() {
		if value == redacted {
			return fmt.Errorf("%s is %q, which Nomad shows in place of a secret; set the real one", name, redacted)
		}
	}
	switch c := m.Config; {
	case m.Type == api.ACLAuthMethodTypeOIDC && (c.OIDCDiscoveryURL == "" || c.OIDCClientID == ""):
		return errors.New("an OIDC method needs oidc_discovery_url and oidc_client_id in its config block")
	case m.Type == api.ACLAuthMethodTypeJWT && c.OIDCDiscoveryURL == "" && c.JWKSURL == "" && len(c.JWTValidationPubKeys) == 0:
		return errors.New("a JWT method needs jwt_validation_pub_keys, jwks_url or oidc_discovery_url in its config block")
	}
	return nil
}
