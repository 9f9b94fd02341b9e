package cluster

import (
	"cmp"
	"context"
	"errors"
	"regexp"

	"github.com/hashicorp/nomad/api"
)

var (
	tokenShape  = regexp.MustCompile(`"AccessorID"`)
	selfRequest = Request{Path: "/v1/acl/token/self", Shape: tokenShape}
	uuidForm    = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// IsUUID reports whether the text has the form of an ID that Nomad assigns, as that of a token's secret.
func IsUUID(text string) bool { return uuidForm.MatchString(text) }

// HasCredentials reports whether a token or a login is configured.
func (c *Cluster) HasCredentials() bool { return c.config.token() != "" || c.config.JWT != nil }

// Self is the client's own token. It is empty for a workload identity that Nomad accepts.
func (c Client) Self(ctx context.Context) (api.ACLToken, error) {
	if secret := cmp.Or(c.token, c.cluster.config.token()); secret != "" && !IsUUID(secret) && c.cluster.config.JWT == nil {
		// No release shows an identity as a token, and older ones refuse to. This list is open to any that is valid.
		_, err := Call[Nothing](ctx, c, Request{Path: "/v1/namespaces"})
		return api.ACLToken{}, err
	}
	token, err := Call[api.ACLToken](ctx, c, selfRequest)
	switch {
	case errors.Is(err, ErrNotFound):
		return token, &DeniedError{Message: "ACL token not found", TokenIsRefused: true}
	case token.AccessorID == "acls-disabled":
		return api.ACLToken{}, ErrACLsDisabled
	}
	return token, err
}

// judgeToken adds to a denial whether the configured token counts at all, which Nomad's words do not tell.
func (c Client) judgeToken(ctx context.Context, region string, err error) error {
	denied, isDenied := errors.AsType[*DeniedError](err)
	if !isDenied {
		return err
	}
	token := c.cluster.config.token()
	denied.Anonymous = token == ""
	if IsUUID(token) && !c.cluster.tokenWasAccepted.Load() {
		denied.TokenIsRefused = c.cluster.Within(0).refuses(ctx, region, token)
		c.cluster.tokenWasAccepted.Store(!denied.TokenIsRefused)
	}
	return err
}
