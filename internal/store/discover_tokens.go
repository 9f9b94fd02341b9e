package store

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

var (
	// defaultLoginName also stands for the methods that have been deleted since.
	defaultLoginName = regexp.MustCompile(`^(JWT|OIDC)-[a-zA-Z0-9-]+$`)
	interpolation    = regexp.MustCompile(`\$\{[^}]*\}`)
)

// FindTokens finds those that a configuration can safely adopt.
func FindTokens(ctx context.Context, client cluster.Client, _, _ string) ([]ListedObject, error) {
	logins, err := loginNames(ctx, client)
	if err != nil {
		return nil, err
	}
	return TokenCatalog.findExcept(ctx, client, "", "", func(s stub) bool { return !s.isAdoptableToken(time.Now(), logins) })
}

// loginNames match the names that the auth methods give. Nomad records no other sign of where a token came from.
func loginNames(ctx context.Context, client cluster.Client) ([]*regexp.Regexp, error) {
	methods, err := AuthMethodCatalog.Find(ctx, client, "", "")
	if err != nil {
		return nil, err
	}
	names := []*regexp.Regexp{defaultLoginName}
	for _, method := range methods {
		live, err := AuthMethods.Get(ctx, client, method.ObjectKey)
		if err != nil {
			return nil, err
		}
		if live != nil {
			names = append(names, loginName(live.Value))
		}
	}
	return names, nil
}

func loginName(m AuthMethod) *regexp.Regexp {
	format := strings.NewReplacer("${auth_method_type}", m.Type, "${auth_method_name}", m.Name).Replace(m.TokenNameFormat)
	fixed := interpolation.Split(format, -1)
	for i, text := range fixed {
		fixed[i] = regexp.QuoteMeta(text)
	}
	return regexp.MustCompile(`(?s)^` + strings.Join(fixed, ".*") + `$`)
}

// isAdoptableToken is false of the cluster's first token, whose destroy could lock everyone out, and of one that has expired.
// So it is of one from a login: once that expires, a plan would make another with the same rights.
func (s stub) isAdoptableToken(now time.Time, logins []*regexp.Regexp) bool {
	if s.ExpirationTime.IsZero() {
		return s.Type != Management || s.Name != "Bootstrap Token"
	}
	return s.ExpirationTime.After(now) && !slices.ContainsFunc(logins, func(name *regexp.Regexp) bool { return name.MatchString(s.Name) })
}
