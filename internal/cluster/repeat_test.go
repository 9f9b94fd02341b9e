package cluster

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func TestRequest_Next(t *testing.T) {
	looking := AfterLooking(func(context.Context) (bool, error) { return false, nil })
	for name, c := range map[string]struct {
		request            Request
		undelivered, after nextStep
	}{
		"a read":              {Request{}, resend, resend},
		"a dry run":           {Request{Method: http.MethodPut, DryRun: true}, resend, resend},
		"freely":              {Request{Method: http.MethodPut, Repeat: Freely}, resend, resend},
		"after looking":       {Request{Method: http.MethodDelete, Repeat: looking}, resend, lookFirst},
		"never":               {Request{Method: http.MethodPut, Repeat: Never}, resend, stop},
		"nothing is declared": {Request{Method: http.MethodPost}, resend, stop},
	} {
		if got := [2]nextStep{c.request.next(false), c.request.next(true)}; got != [2]nextStep{c.undelivered, c.after} {
			t.Errorf("%s: got %v, want %v and %v", name, got, c.undelivered, c.after)
		}
	}
}

func TestAccRepeat_TokenCreateBehindAGatewayThatTimesOut(t *testing.T) {
	agent := acctest.Own{ACL: true}.Get(t)
	proxy, err := devnomad.NewProxy(agent)
	acctest.Check(t, err)
	defer proxy.Down()
	timesOut := devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		nomad.ServeHTTP(httptest.NewRecorder(), r)
		devnomad.Page(http.StatusGatewayTimeout)(w, r, nomad)
	})
	made := func(name string) (int, error) {
		tokens, _, err := agent.API.ACLTokens().List(&api.QueryOptions{Filter: `Name == "` + name + `"`})
		return len(tokens), err
	}
	looking := func(name string) Repeat {
		return AfterLooking(func(context.Context) (bool, error) { count, err := made(name); return count > 0, err })
	}

	for _, c := range []struct {
		name   string
		repeat Repeat
		fault  devnomad.Fault
		tokens int
		err    string
	}{
		{"undeclared", Repeat{}, devnomad.Pass, 0, "does not say how it may be repeated"},
		{"never", Never, timesOut, 1, ErrOutcomeUnknown.Error()},
		{"never, but turned away", Never, devnomad.Page(http.StatusTooManyRequests), 1, ""},
		{"looked for", looking("looked for"), timesOut, 1, ""},
		{"looked for in vain", looking("looked for in vain"), devnomad.ResetBefore, 1, ""},
		{"freely", Freely, timesOut, 4, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			// The fallback leads to the same cluster, so trying it is a repetition too.
			nomad, err := New(Config{
				Address: proxy.Address, Fallbacks: []string{proxy.Address + "/"}, Token: devnomad.RootToken, ReadyTimeout: time.Minute,
			})
			acctest.Check(t, err)
			proxy.Inject(c.fault.First(3))
			_, err = Call[Nothing](t.Context(), nomad.ForApply(), Request{
				Method: http.MethodPut, Path: "/v1/acl/token", Body: api.ACLToken{Name: c.name, Type: "management"}, Repeat: c.repeat,
			})
			tokens, listErr := made(c.name)
			if c.err == "" {
				listErr = errors.Join(err, listErr)
			} else if err == nil || !strings.Contains(err.Error(), c.err) {
				t.Errorf("got the error %v, want %q", err, c.err)
			}
			acctest.Check(t, listErr)
			if tokens != c.tokens {
				t.Errorf("Nomad has %d tokens, want %d", tokens, c.tokens)
			}
		})
	}
}
