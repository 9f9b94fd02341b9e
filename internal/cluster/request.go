package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Request is one call to Nomad's HTTP API.
type Request struct {
	// Method defaults to GET.
	Method string
	// Path is already escaped.
	Path      string
	Namespace string
	// Region defaults to the cluster's.
	Region string
	Query  url.Values
	// Body is sent as JSON.
	Body any
	// Needs is the ACL capability to name after a 403.
	Needs string
	// Secrets are values of the body that no error may repeat.
	Secrets []string
	// Shape recognises Nomad's answer on the routes that send no X-Nomad-Index.
	Shape *regexp.Regexp
	// DryRun marks a PUT that stores nothing.
	DryRun bool
	// Repeat is required of every other request that is not a GET.
	Repeat Repeat
	// CrashHint continues "it crashes Nomad's handler" with a known cause. A client sees only a lost connection.
	CrashHint string
	// Since is the first release of Nomad with this route. Older ones answer as a proxy might.
	Since string
	// EmptyBefore is for a read that releases before Since answer with nothing at all, and for which that will do.
	EmptyBefore bool
	// BareNotFound gives ErrBareNotFound for a 404 in plain text that lacks Nomad's headers.
	BareNotFound bool
	// AnswersWith429 is for a route on which Nomad gives a whole answer under that status, which has the Shape.
	AnswersWith429 bool
	// Slow is how much longer than usual Nomad may take to answer.
	Slow time.Duration
	// Optional is for a read that the caller can do without. It is tried once, and its failure is not taken for an outage.
	Optional bool
	// MaxBytes, if it is set, ends the download of a longer answer.
	MaxBytes int64
	// asText is set by Text.
	asText bool

	// After makes this a blocking query: the answer comes once the index passes it, or after Wait.
	After uint64
	Wait  time.Duration
}

// Meta is what Nomad says about an answer.
type Meta struct {
	Index     uint64
	NextToken string
}

type answer struct {
	Meta
	body []byte
}

// Nothing is the type of an answer that does not matter.
type Nothing = json.RawMessage

// Call sends the request and decodes the answer. If a look found that it had landed, the value is zero.
func Call[T any](ctx context.Context, client Client, request Request) (T, error) {
	value, _, err := Query[T](ctx, client, request)
	return value, err
}

// Query is Call for those who need the index or the next page.
func Query[T any](ctx context.Context, client Client, request Request) (T, Meta, error) {
	var value T
	got, err := client.do(ctx, request)
	if err == nil && len(got.body) > 0 {
		err = json.Unmarshal(got.body, &value)
		if err != nil {
			err = fmt.Errorf("decoding Nomad's answer to %s: %w", request.Path, err)
		}
	}
	return value, got.Meta, err
}

// Find is Call for a thing that may be missing. It is nil only if Nomad itself says that there is none.
func Find[T any](ctx context.Context, client Client, request Request) (*T, error) {
	found, err := Call[*T](ctx, client, request)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return found, err
}

// Text is Call for an answer that is not JSON. Of a longer one, it gives the first MaxBytes.
func Text(ctx context.Context, client Client, request Request) (string, error) {
	request.asText = true
	got, err := client.do(ctx, request)
	return string(got.body), err
}

func (r Request) writes() bool { return r.Method != "" && r.Method != http.MethodGet && !r.DryRun }

// whyAlone guesses why nothing but this request fails.
func (r Request) whyAlone() string {
	if r.Since != "" {
		return "That needs Nomad " + r.Since + " or later, and any proxy to pass it on"
	}
	return "A proxy may refuse this one's size or contents, or it crashes Nomad's handler" + r.CrashHint + "; see their logs"
}

func (r Request) query(defaultRegion string) url.Values {
	query := url.Values{}
	for key, values := range r.Query {
		query[key] = values
	}
	if r.Namespace != "" {
		query.Set("namespace", r.Namespace)
	}
	if region := cmp.Or(r.Region, defaultRegion); region != "" {
		query.Set("region", region)
	}
	if r.After > 0 {
		query.Set("index", strconv.FormatUint(r.After, 10))
		query.Set("wait", r.Wait.String())
	}
	return query
}

// exchange makes one attempt at one target.
func (c *Cluster) exchange(ctx context.Context, t *target, r Request, body []byte, token string) (answer, error) {
	transport, err := t.roundTripper()
	if err != nil {
		return answer{}, &UnreachableError{Cause: err.Error()}
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, r.Method, t.url(r.Path, r.query(c.config.Region)), bytes.NewReader(body))
	if err != nil {
		return answer{}, fmt.Errorf("building the request for %s: %w", r.Path, err)
	}
	c.addHeaders(request, t, token)

	sent := time.Now()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return answer{}, t.networkFailure(err, connected.Load())
	}
	c.quickest.note(time.Since(sent))
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, cmp.Or(r.MaxBytes, math.MaxInt64)))
	if err != nil {
		return answer{}, t.networkFailure(err, true)
	}
	if r.MaxBytes > 0 && int64(len(content)) == r.MaxBytes && !r.asText {
		return answer{}, fmt.Errorf("the answer to %s is longer than %d bytes", r.Path, r.MaxBytes)
	}
	if response.StatusCode/100 != 2 {
		content = []byte(c.config.withoutSecrets(string(content), append([]string{token}, r.Secrets...)))
	}
	return t.interpret(r, response, content)
}

func (c *Cluster) addHeaders(request *http.Request, t *target, token string) {
	request.Host = t.host
	request.Header.Set("User-Agent", "terraform-provider-nomad")
	if request.ContentLength > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, values := range c.config.Headers {
		request.Header[name] = values
	}
	if host := c.config.Headers.Get("Host"); host != "" {
		request.Host = host
	}
	if token != "" {
		request.Header.Set("X-Nomad-Token", token)
	}
	if c.config.HTTPAuth != "" {
		user, password, _ := strings.Cut(c.config.HTTPAuth, ":")
		request.SetBasicAuth(user, password)
	} else if t.userinfo != nil {
		password, _ := t.userinfo.Password()
		request.SetBasicAuth(t.userinfo.Username(), password)
	}
}
