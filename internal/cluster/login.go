package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"
)

const (
	loginPath = "/v1/acl/login"
	// A global token is made in the authoritative region. Another one refuses it until it has a copy.
	replicationLimit = 10 * time.Second
)

// loginState is the token that a JWT login gave.
type loginState struct {
	mu      sync.Mutex
	token   string
	renewAt time.Time
	// replicatedBy is zero for a local token.
	replicatedBy time.Time
}

// authenticated calls send with a token, and again if a login's token has run out.
func (c Client) authenticated(ctx context.Context, region string, sendOnce func(token string) (answer, error)) (answer, error) {
	if c.token != "" {
		return sendOnce(c.token)
	}
	if c.cluster.config.JWT == nil {
		got, err := sendOnce(c.cluster.config.token())
		return got, c.judgeToken(ctx, region, err)
	}
	send := func(token string) (answer, error) {
		got, err := sendOnce(token)
		if IsDenied(err) && c.awaitReplica(ctx, region, token) {
			return sendOnce(token)
		}
		return got, err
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
	if c.refuses(ctx, "", token) {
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

func (c Client) refuses(ctx context.Context, region, token string) bool {
	request := selfRequest
	request.Region = region
	_, err := c.retry(ctx, request, token)
	return IsDenied(err) || errors.Is(err, ErrNotFound)
}

// awaitReplica waits for the region to get a global token that is new, and reports whether it has.
func (c Client) awaitReplica(ctx context.Context, region, token string) bool {
	s := &c.cluster.login
	s.mu.Lock()
	deadline := s.replicatedBy
	s.mu.Unlock()
	left := time.Until(deadline)
	return left > 0 && Poll(ctx, left, func() (bool, error) { return !c.refuses(ctx, region, token), nil }) == nil
}

// sessionToken logs in when there is no token, when it is about to expire, or when it is dead.
func (c Client) sessionToken(ctx context.Context, dead string) (string, error) {
	s := &c.cluster.login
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
		return "", &DeniedError{
			Message:         fmt.Sprintf("the login with auth method %q failed: %s", jwt.AuthMethod, rejected.Message),
			MethodIsMissing: noMethodText().MatchString(rejected.Message),
		}
	}
	if err != nil {
		return "", err
	}
	var token api.ACLToken
	if err := json.Unmarshal(got.body, &token); err != nil {
		return "", fmt.Errorf("decoding Nomad's answer to the login: %w", err)
	}
	s.token, s.renewAt, s.replicatedBy = token.SecretID, time.Time{}, time.Time{}
	if token.Global {
		s.replicatedBy = time.Now().Add(replicationLimit)
	}
	if token.ExpirationTime != nil {
		// Both times are the server's, so the clocks need not agree.
		s.renewAt = began.Add(token.ExpirationTime.Sub(token.CreateTime) * 9 / 10)
	}
	return s.token, nil
}
