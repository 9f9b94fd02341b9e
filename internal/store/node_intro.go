package store

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

var introShape = regexp.MustCompile(`"JWT"`)

// An Introduction says which node a token lets join. What is empty is Nomad's to choose.
type Introduction struct {
	NodeName, NodePool string
	TTL                Duration `json:",omitzero"`
}

// IntroToken has Nomad sign a token, which it does not store. Nomad may shorten the lifetime without a word.
func IntroToken(ctx context.Context, client cluster.Client, node Introduction) (token string, lifetime time.Duration, err error) {
	answer, err := cluster.Call[struct{ JWT string }](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/acl/identity/client-introduction-token", Body: node, DryRun: true, Shape: introShape,
		Since: "1.11", Needs: `node { policy = "write" }`,
	})
	if unreachable, ok := errors.AsType[*cluster.UnreachableError](err); ok && unreachable.OnlyThisRequest {
		// To wait for the apply would not help.
		return "", 0, errors.New(unreachable.Cause)
	}
	if err != nil {
		return "", 0, err
	}
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(answer.JWT, &claims); err != nil || claims.ExpiresAt == nil || claims.IssuedAt == nil {
		return "", 0, errors.New("the introduction token that Nomad gave is not a JWT with a lifetime")
	}
	return answer.JWT, claims.ExpiresAt.Sub(claims.IssuedAt.Time), nil
}
