package nomad

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const (
	// redacted is what Nomad shows in place of a secret.
	redacted = "redacted"
	// The same apply may be taking the default away from another method.
	defaultHandover = 10 * time.Second
)

// AuthMethods is their store.
var AuthMethods Store[AuthMethod] = authMethods{Named[AuthMethod]{
	Noun: "ACL auth method", Route: "/v1/acl/auth-method", ReadNeeds: needsManagement, WriteNeeds: needsManagement,
	Secrets: func(m AuthMethod) []string { return slices.Collect(maps.Values(m.Secrets())) },
	Vary: func(m AuthMethod) AuthMethod {
		m.TokenNameFormat += " "
		return m
	},
}}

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

type authMethods struct{ Named[AuthMethod] }

func (a authMethods) Create(ctx context.Context, client cluster.Client, key Key, value AuthMethod) (*Object[AuthMethod], error) {
	return awaitingDefault(ctx, client, func() (*Object[AuthMethod], error) { return a.Named.Create(ctx, client, key, value) })
}

func (a authMethods) Update(ctx context.Context, client cluster.Client, live *Object[AuthMethod], value AuthMethod) (*Object[AuthMethod], error) {
	return awaitingDefault(ctx, client, func() (*Object[AuthMethod], error) { return a.Named.Update(ctx, client, live, value) })
}

func awaitingDefault(ctx context.Context, client cluster.Client, write func() (*Object[AuthMethod], error)) (stored *Object[AuthMethod], err error) {
	// The write's own error is the one to report.
	_ = poll(ctx, client, defaultHandover, func() (bool, error) {
		stored, err = write()
		return !errors.Is(err, cluster.ErrDefaultTaken), nil
	})
	if errors.Is(err, cluster.ErrDefaultTaken) {
		err = fmt.Errorf("%w. Only one method can be the default, so set default to false on that one first", err)
	}
	return stored, err
}
