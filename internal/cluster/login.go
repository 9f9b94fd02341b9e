package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"
)

const loginPath = "/v1/acl/login"

var tokenShape = regexp.MustCompile(`"AccessorID"`)

// session is the token that a JWT login gave.
type session struct {
	mu      sync.Mutex
	token   string
	renewAt time.Time
}

// authenticated calls send with a token, and again if a login's token has run out.
func (c Client) authenticated(ctx context.Context, send func(token string) (answer, error)) (answer, error) {
	if c.cluster.config.JWT == nil {
		return send(c.cluster.config.token())
	}
	token, err := c.sessionToken(ctx, "")
	if err != nil {
		return answer{}, err
	}
	got, err := send(token)
	denied, ok := errors.AsType[*DeniedError](err)
	if !ok {
		return got, err
	}
	// Nomad refuses a revoked token in the same words as one that lacks a capability.
	dead := ""
	if _, err := c.retry(ctx, selfRequest, token); IsDenied(err) || errors.Is(err, ErrNotFound) {
		dead = token
	}
	fresh, err := c.sessionToken(ctx, dead)
	switch {
	case err != nil:
		return answer{}, err
	case fresh == token:
		return answer{}, denied
	}
	return send(fresh)
}

// sessionToken logs in when there is no token, when it is about to expire, or when it is dead.
func (c Client) sessionToken(ctx context.Context, dead string) (string, error) {
	s := &c.cluster.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.token != "" && s.token != dead && (s.renewAt.IsZero() || time.Now().Before(s.renewAt)) {
		return s.token, nil
	}

	jwt, began := c.cluster.config.JWT, time.Now()
	got, err := c.retry(ctx, Request{
		// A token that nobody has received expires unused.
		Method: http.MethodPut, Path: loginPath, Shape: tokenShape, Repeat: Freely,
		Body: api.ACLLoginRequest{AuthMethodName: jwt.AuthMethod, LoginToken: strings.TrimSpace(jwt.LoginToken)},
	}, "")
	if rejected, ok := errors.AsType[*RejectedError](err); ok {
		return "", &DeniedError{Message: fmt.Sprintf("the login with auth method %q failed: %s", jwt.AuthMethod, rejected.Message)}
	}
	if err != nil {
		return "", err
	}
	var token api.ACLToken
	if err := json.Unmarshal(got.body, &token); err != nil {
		return "", fmt.Errorf("decoding Nomad's answer to the login: %w", err)
	}
	s.token, s.renewAt = token.SecretID, time.Time{}
	if token.ExpirationTime != nil {
		// Both times are the server's, so the clocks need not agree.
		s.renewAt = began.Add(token.ExpirationTime.Sub(token.CreateTime) * 9 / 10)
	}
	return s.token, nil
}
