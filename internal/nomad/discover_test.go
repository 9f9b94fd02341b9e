package nomad

import (
	"testing"
	"time"
)

func TestStub_IsAdoptableToken(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		token stub
		want  bool
	}{
		"a management token":  {stub{Name: "ops", Type: Management}, true},
		"the bootstrap token": {stub{Name: "Bootstrap Token", Type: Management}, false},
		"only of its name":    {stub{Name: "Bootstrap Token", Type: "client"}, true},
		"still valid":         {stub{ExpirationTime: now.Add(time.Second)}, true},
		"expired":             {stub{ExpirationTime: now}, false},
	} {
		if got := c.token.isAdoptableToken(now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
