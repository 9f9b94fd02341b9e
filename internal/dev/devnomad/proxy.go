package devnomad

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"time"
)

// A Proxy stands in front of an agent as a load balancer would, and notes what passes.
type Proxy struct {
	// Address is the URL to give to a client, and Host what is listened on.
	Address, Host string

	network   string
	transport *http.Transport

	mu         sync.Mutex
	server     *http.Server
	target     *Agent
	fault      Fault
	requests   []string
	open, peak int
}

// NewProxy listens on a free port.
func NewProxy(target *Agent) (*Proxy, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	return NewProxyOn("tcp", fmt.Sprintf("127.0.0.1:%d", port), target)
}

// NewProxyOn listens on a "tcp" or a "unix" address.
func NewProxyOn(network, host string, target *Agent) (*Proxy, error) {
	p := &Proxy{Address: "http://" + host, Host: host, network: network, transport: &http.Transport{MaxIdleConnsPerHost: 8}}
	if network == "unix" {
		p.Address = "unix://" + host
	}
	p.PointAt(target)
	return p, p.Up()
}

// PointAt puts another agent behind the same address.
func (p *Proxy) PointAt(target *Agent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
}

// Up listens again after Down.
func (p *Proxy) Up() error {
	// A child that is being forked may hold the last listener open for a moment.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var listener net.Listener
	if err := Until(ctx, func() (err error) { listener, err = net.Listen(p.network, p.Host); return err }); err != nil {
		return err
	}
	server := &http.Server{Handler: http.HandlerFunc(p.serve), ConnState: p.countConnection, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.server = server
	return nil
}

// Down closes every connection, and refuses new ones.
func (p *Proxy) Down() {
	p.mu.Lock()
	server := p.server
	p.mu.Unlock()
	_ = server.Close()
	p.transport.CloseIdleConnections()
}

// Inject lets the fault handle each request from now on. Nil ends it.
func (p *Proxy) Inject(fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = fault
}

// Requests lists those since the last call, each as "METHOD /path?query".
func (p *Proxy) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := slices.Clone(p.requests)
	p.requests = nil
	return requests
}

// PeakConnections is the most that clients have had open at once.
func (p *Proxy) PeakConnections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.peak
}

func (p *Proxy) countConnection(_ net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch state {
	case http.StateNew:
		p.open++
		p.peak = max(p.peak, p.open)
	case http.StateClosed, http.StateHijacked:
		p.open--
	}
}

// Describe names a request as Requests does.
func Describe(r *http.Request) string { return r.Method + " " + r.URL.RequestURI() }

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	// Only once the body is read does the server notice that a client has left.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))

	p.mu.Lock()
	p.requests = append(p.requests, Describe(r))
	fault, target := p.fault, p.target
	p.mu.Unlock()

	address := &url.URL{Scheme: "http", Host: fmt.Sprintf("127.0.0.1:%d", target.http)}
	var nomad http.Handler = &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(address) }, Transport: p.transport, ErrorLog: log.New(io.Discard, "", 0),
	}
	if community := nomad; target.Enterprise != nil {
		nomad = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { target.Enterprise.serve(w, r, community) })
	}
	if fault == nil {
		fault = Pass
	}
	fault(w, r, nomad)
}
