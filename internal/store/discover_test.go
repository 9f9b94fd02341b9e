package store

import (
	"regexp"
	"testing"
	"time"
)

func TestStub_IsAdoptableToken(t *testing.T) {
	now := time.Now()
	later := now.Add(time.Hour)
	logins := []*regexp.Regexp{defaultLoginName, loginName(AuthMethod{Name: "sso", TokenNameFormat: "${auth_method_name} (${value.user})"})}
	for name, c := range map[string]struct {
		token stub
		want  bool
	}{
		"a management token":        {stub{Name: "ops", Type: Management}, true},
		"the bootstrap token":       {stub{Name: "Bootstrap Token", Type: Management}, false},
		"only of its name":          {stub{Name: "Bootstrap Token", Type: "client"}, true},
		"still valid":               {stub{ExpirationTime: now.Add(time.Second)}, true},
		"expired":                   {stub{ExpirationTime: now}, false},
		"from a login":              {stub{Name: "JWT-ci", ExpirationTime: later}, false},
		"in a format of its own":    {stub{Name: "sso (ada)", ExpirationTime: later}, false},
		"unlike that format":        {stub{Name: "sso ada", ExpirationTime: later}, true},
		"like a login, but lasting": {stub{Name: "JWT-ci"}, true},
	} {
		if got := c.token.isAdoptableToken(now, logins); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
