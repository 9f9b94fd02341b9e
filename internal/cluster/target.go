package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const connectTimeout = 5 * time.Second

// A target is one way to reach the cluster.
type target struct {
	// name is how messages speak of it.
	name string
	// base is the URL that is dialled; host goes into the Host header.
	base     url.URL
	host     string
	socket   string
	userinfo *url.Userinfo
	tls      TLS

	mu        sync.Mutex
	transport *http.Transport
}

func newTargets(config Config) ([]*target, error) {
	if config.Address == "" {
		return nil, nil
	}
	var targets []*target
	for i, address := range append([]string{config.Address}, config.Fallbacks...) {
		argument, connectTo := "address", config.ConnectTo
		if i > 0 {
			argument, connectTo = fmt.Sprintf("fallback_addresses[%d]", i-1), ""
		}
		t, err := parseTarget(address, config.TLS)
		if err != nil {
			return nil, fmt.Errorf("%s %w", argument, err)
		}
		if err := t.redirect(connectTo); err != nil {
			return nil, err
		}
		// A certificate file may be written by the apply that is being planned.
		if _, err := t.roundTripper(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func parseTarget(address string, tls TLS) (*target, error) {
	const forms = `write it as "https://nomad.example.com:4646", "http://[::1]:4646" or "unix:///run/nomad.sock"`
	address = strings.TrimSpace(address)
	if socket, ok := strings.CutPrefix(address, "unix://"); ok && socket != "" {
		return &target{name: address, base: url.URL{Scheme: "http", Host: "localhost"}, host: "localhost", socket: socket}, nil
	}
	if !strings.Contains(address, "://") {
		return nil, errors.New("has no scheme; " + forms)
	}
	// The parser's own error would repeat a password in the address.
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.RawQuery != "" || parsed.Fragment != "" {
		return nil, errors.New("is not the URL of a server; " + forms)
	}
	if parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("has the scheme %q; %s", parsed.Scheme, forms)
	}
	t := &target{base: *parsed, host: parsed.Host, userinfo: parsed.User}
	t.base.User = nil
	t.name = strings.TrimRight(t.base.String(), "/")
	if parsed.Scheme == "https" {
		t.tls = tls
	}
	return t, nil
}

// redirect makes the target dial hostPort, under its old Host header and TLS name.
func (t *target) redirect(hostPort string) error {
	if hostPort == "" {
		return nil
	}
	if t.socket != "" {
		return errors.New("connect_to does not apply to a unix:// address; remove one of them")
	}
	parsed, err := url.Parse("//" + hostPort)
	if err != nil || parsed.Host != hostPort || parsed.Hostname() == "" || parsed.Port() == "" {
		return errors.New(`connect_to must be a host and a port, such as "lb.example.com:443" or "[::1]:4646"`)
	}
	if t.tls.ServerName == "" {
		t.tls.ServerName = t.base.Hostname()
	}
	t.base.Host = hostPort
	return nil
}

func (t *target) url(escapedPath string, query url.Values) string {
	full := strings.TrimRight(t.base.String(), "/") + escapedPath
	if len(query) > 0 {
		full += "?" + query.Encode()
	}
	return full
}

// roundTripper is used without an http.Client, so no redirect can carry credentials elsewhere.
func (t *target) roundTripper() (http.RoundTripper, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.transport != nil {
		return t.transport, nil
	}
	tlsConfig, err := t.tls.load()
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: connectTimeout}
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	t.transport = &http.Transport{
		DialContext:         dialer.DialContext,
		Proxy:               func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: connectTimeout,
		MaxConnsPerHost:     maxRequests + maxBlockingQueries,
		MaxIdleConnsPerHost: maxRequests + maxBlockingQueries,
		IdleConnTimeout:     30 * time.Second,
	}
	if t.socket != "" {
		t.transport.Proxy = nil
		t.transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "unix", t.socket)
		}
	}
	return t.transport, nil
}
