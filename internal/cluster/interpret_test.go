package cluster

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
)

var (
	fromLeader = http.Header{"X-Nomad-Index": {"7"}, "X-Nomad-Knownleader": {"true"}}
	leaderless = http.Header{"X-Nomad-Index": {"0"}, "X-Nomad-Knownleader": {"false"}}
	plainText  = http.Header{"Content-Type": {"text/plain; charset=utf-8"}}
	htmlPage   = http.Header{"Content-Type": {"text/html"}}
)

// meaning names an outcome as the callers tell them apart.
func meaning(err error) string {
	for name, sentinel := range map[string]error{
		"not found": ErrNotFound, "conflict": ErrConflict, "in use": ErrInUse, "unknown region": ErrUnknownRegion,
		"no ACLs":      ErrACLsDisabled,
		"bootstrapped": ErrBootstrapped, "name taken": ErrNameTaken, "default taken": ErrDefaultTaken,
		"not ready": ErrNotReady, "node lost": ErrNodeLost, "community": ErrEnterpriseOnly, "bare 404": ErrBareNotFound,
	} {
		if errors.Is(err, sentinel) {
			return name
		}
	}
	switch unreachable, ok := errors.AsType[*UnreachableError](err); {
	case err == nil:
		return "answer"
	case IsDenied(err):
		return "denied"
	case ok && unreachable.maybeDelivered:
		return "lost"
	case ok:
		return "not delivered"
	}
	return "rejected"
}

func TestInterpret(t *testing.T) {
	read, write := Request{}, Request{Method: http.MethodPut}
	for name, c := range map[string]struct {
		request Request
		status  int
		header  http.Header
		body    string
		want    string
	}{
		"JSON with an index":             {read, 200, fromLeader, `{}`, "answer"},
		"an empty answer to a write":     {write, 204, fromLeader, ``, "answer"},
		"a known shape without an index": {leaderRequest, 200, nil, `"127.0.0.1:4647"`, "answer"},
		"an empty answer to a read":      {read, 200, fromLeader, ``, "lost"},
		"JSON from something else":       {read, 200, nil, `{}`, "lost"},
		"half an answer":                 {read, 200, fromLeader, `{"ID":`, "lost"},
		"a login page":                   {read, 200, htmlPage, `<html>`, "lost"},
		"Nomad's 404":                    {read, 404, fromLeader, `job not found`, "not found"},
		"a 404 without a leader":         {read, 404, leaderless, `job not found`, "lost"},
		"a proxy's 404 in Nomad's words": {read, 404, plainText, `job not found`, "lost"},
		"an error that mentions 404":     {read, 500, plainText, `port 404 not found`, "rejected"},
		"no leader":                      {write, 500, plainText, `rpc error: No cluster leader`, "lost"},
		"a leader that steps down":       {write, 500, plainText, `leadership lost while committing log`, "lost"},
		"a job that quotes an outage":    {write, 500, plainText, `invalid name "No cluster leader"`, "rejected"},
		"no keyring yet": {
			write, 500, plainText, `variable error: encrypt: keyring has not been initialized yet`, "not delivered",
		},
		"no scheduler configuration yet": {read, 500, plainText, `scheduler config not initialized yet`, "not delivered"},
		"Nomad's 403":                    {read, 403, plainText, `Permission denied`, "denied"},
		"a bad token as a 500":           {write, 500, plainText, `acl token lookup failed: index error`, "denied"},
		"a client agent without servers": {
			write, 500, plainText, `failed to resolve ACL token: rpc error: failed to get conn: dial tcp`, "lost",
		},
		"one that never had any":         {write, 500, plainText, `failed to resolve ACL token: no servers`, "lost"},
		"a token that it cannot resolve": {write, 500, plainText, `failed to resolve ACL token: ACL token not found`, "denied"},
		"registration is turned off": {
			write, 403, plainText, `Job registration, dispatch, and scale are disabled by the scheduler configuration`, "rejected",
		},
		"a firewall's 403":              {read, 403, htmlPage, `<html>Forbidden</html>`, "lost"},
		"a proxy's 401":                 {write, 401, plainText, `Unauthorized`, "not delivered"},
		"a refused login":               {Request{Path: loginPath}, 401, plainText, `unable to validate provided token`, "rejected"},
		"a 404 to be confirmed":         {Request{BareNotFound: true}, 404, plainText, `Quota not found`, "bare 404"},
		"a proxy's page in its place":   {Request{BareNotFound: true}, 404, htmlPage, `<html>`, "lost"},
		"the community edition":         {read, 501, plainText, `Nomad Enterprise only endpoint`, "community"},
		"a plugin without a controller": {write, 500, plainText, `rpc error: no healthy controllers for CSI plugin: ebs`, "not ready"},
		"a plugin that is still at work": {
			write, 500, plainText, "1 error occurred:\n\t* controller create volume: rpc error: code = Aborted desc = pending", "not ready",
		},
		"a plugin that refuses": {
			write, 500, plainText, `controller create volume: rpc error: code = InvalidArgument desc = no`, "rejected",
		},
		"a node that is not connected": {write, 500, plainText, `HostVolume.Create error: No path to node`, "not ready"},
		"a node that is lost": {
			write, 500, plainText, `volume cannot be removed from unknown node without force=true`, "node lost",
		},
		"the connection limit":             {write, 429, plainText, `Your IP is issuing too many concurrent connections`, "not delivered"},
		"HTTP to a TLS port":               {write, 400, nil, `Client sent an HTTP request to an HTTPS server.`, "not delivered"},
		"a gateway's time-out":             {write, 504, htmlPage, `<html>`, "lost"},
		"a redirect":                       {read, 302, http.Header{"Location": {"https://login.invalid/?code=hush"}}, ``, "lost"},
		"an old server's compressed error": {write, 400, http.Header{"Content-Type": {"application/x-gzip"}}, `invalid path`, "rejected"},
		"a job's index conflict": {
			write, 500, plainText, `rpc error: Enforcing job modify index 0: job already exists`, "conflict",
		},
		"a job that quotes a conflict": {write, 500, plainText, `bad name "Enforcing job modify index 0: "`, "rejected"},
		"a variable's conflict":        {write, 409, plainText, `{"Path":"a","Items":{"password":"hush"}}`, "conflict"},
		"a conflict in words":          {write, 409, plainText, `root key in use`, "rejected"},
		"an unknown region":            {read, 500, plainText, `No path to region`, "unknown region"},
		"no ACLs":                      {read, 400, plainText, `ACL support disabled`, "no ACLs"},
		"a second bootstrap":           {write, 400, plainText, `ACL bootstrap already done (reset index: 7)`, "bootstrapped"},
		"a stale reset file": {
			write, 400, plainText, `Invalid bootstrap reset index (specified 3, reset index: 7)`, "bootstrapped",
		},
		"a role's name in use":    {write, 400, plainText, `role with name ops already exists`, "name taken"},
		"a rename to such a name": {write, 500, plainText, `rpc error: ACL role with name ops already exists`, "name taken"},
		"a second default method": {write, 400, plainText, `default method already exists: sso`, "default taken"},
		"a namespace with jobs": {
			write, 500, plainText, "1 error occurred:\n\t* namespace \"a\" has non-terminal jobs in regions: [global]", "in use",
		},
		"a namespace with variables": {
			write, 500, plainText, "1 error occurred:\n\t* namespace \"a\" has variables associated with it in regions: [global]", "in use",
		},
		"the same on an older server": {
			write, 500, plainText, `namespace "a" contains at least one variable. All variables`, "in use",
		},
		"a pool with jobs": {
			write, 500, plainText, "rpc error: 1 error occurred:\n\t* node pool \"a\" has non-terminal jobs in regions: [global]", "in use",
		},
		"a pool with nodes": {
			write, 500, plainText, "1 error occurred:\n\t* node pool \"a\" has nodes in regions: [global]", "rejected",
		},
	} {
		t.Run(name, func(t *testing.T) {
			nomad, err := parseTarget("http://nomad.invalid", TLS{})
			if err != nil {
				t.Fatal(err)
			}
			_, err = nomad.interpret(c.request, &http.Response{StatusCode: c.status, Header: c.header}, []byte(c.body))
			if got := meaning(err); got != c.want {
				t.Errorf("got %s (%v), want %s", got, err, c.want)
			}
			if err != nil && strings.Contains(err.Error(), "hush") {
				t.Errorf("the error holds a secret: %v", err)
			}
		})
	}
}

func TestRejectedError_Absent(t *testing.T) {
	const namespace, pool = `job "a" is in nonexistent namespace "n"`, `job "a" is in nonexistent node pool "p"`
	for _, c := range []struct {
		message string
		names   []string
		only    bool
	}{
		{namespace, []string{`namespace "n"`}, true},
		{"2 errors occurred:\n\t* " + namespace + "\n\t* " + pool, []string{`namespace "n"`, `node pool "p"`}, true},
		{"2 errors occurred:\n\t* " + pool + "\n\t* Missing job task groups", []string{`node pool "p"`}, false},
		{"Missing job task groups", nil, false},
	} {
		if names, only := (&RejectedError{Message: c.message}).Absent(); !slices.Equal(names, c.names) || only != c.only {
			t.Errorf("%q: got %q, %t; want %q, %t", c.message, names, only, c.names, c.only)
		}
	}
}
