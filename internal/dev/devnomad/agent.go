// Package devnomad runs real Nomad agents on loopback, and a proxy that puts faults in front of them.
package devnomad

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const (
	startTimeout = 90 * time.Second
	stopTimeout  = 30 * time.Second
)

// Options describe an agent. The zero value is a lone server without clients, on which no task ever runs.
type Options struct {
	// Client adds a client that runs raw_exec tasks.
	Client bool
	// Sleeper is a static binary. With it the client also runs exec tasks, which can use volumes, and have it as /bin/sleep.
	// That needs root.
	Sleeper string
	// SameNode gives the client the ID that each such one has on this machine.
	SameNode bool
	// ClientOf makes the agent nothing but another client of that one. Its tasks end with it, as those of a machine do.
	ClientOf *Agent
	// Name is the node's. By default each has its own.
	Name string
	// ACL turns ACLs on. Start bootstraps them with RootToken.
	ACL bool
	// Unbootstrapped leaves that out. Start then waits only for a leader.
	Unbootstrapped bool
	// TLS makes the HTTP API use these certificates, and with VerifyClients ask for the client's.
	TLS           *Certificates
	VerifyClients bool

	// Release is a version of Nomad other than the selected one. Since replaces only a selected one that is older.
	Release, Since string

	// Authoritative is the region that ACL objects, namespaces and node pools are replicated from.
	Region, Authoritative string
	// Servers is how many the region waits for, and Join is an agent to gossip with.
	Servers int
	Join    *Agent
	// Consul is the address of a Neighbour, and Vault a vault block with the address of one.
	Consul, Vault string
	// Config is more of the agent's configuration.
	Config string
}

// RootToken is the management token of every agent with ACLs.
const RootToken = "0f6e3b0c-5c1d-4a52-9a53-7d1f1c2b8e44"

// An Agent has its address before it runs.
type Agent struct {
	Options
	Address string
	// API has the management token.
	API *api.Client
	// Enterprise, if it is set, has each proxy of the agent serve those routes.
	Enterprise *Enterprise
	// NodeID is the client's, once it is ready.
	NodeID string

	binary, dir     string
	http, rpc, serf int
	process         *exec.Cmd
	exited          chan struct{}
}

// New chooses the ports, and starts nothing.
func New(ctx context.Context, options Options) (*Agent, error) {
	tool := tools.Nomad
	if options.Release != "" {
		tool = tool.At(options.Release)
	}
	if options.Since != "" {
		tool = tool.AtLeast(options.Since)
	}
	binary, err := tool.Path(ctx)
	if err != nil {
		return nil, err
	}
	a := &Agent{Options: options, binary: binary}
	for _, port := range []*int{&a.http, &a.rpc, &a.serf} {
		*port, err = FreePort()
		if err != nil {
			return nil, err
		}
	}
	config := &api.Config{Address: fmt.Sprintf("http://127.0.0.1:%d", a.http), TLSConfig: &api.TLSConfig{}}
	if a.ACL {
		config.SecretID = RootToken
	}
	if a.TLS != nil {
		config.Address = strings.Replace(config.Address, "http", "https", 1)
		config.TLSConfig = &api.TLSConfig{CACert: a.TLS.CA, ClientCert: a.TLS.Cert, ClientKey: a.TLS.Key, TLSServerName: CertifiedName}
	}
	a.Address = config.Address
	a.API, err = api.NewClient(config)
	return a, err
}

// Start is New, Launch and Ready.
func Start(ctx context.Context, options Options) (*Agent, error) {
	a, err := New(ctx, options)
	if err != nil {
		return nil, err
	}
	err = a.Launch()
	if err == nil {
		err = a.Ready(ctx)
	}
	if err != nil {
		a.Stop()
		return nil, err
	}
	return a, nil
}

// Launch starts the agent with empty state, and does not wait for it.
func (a *Agent) Launch() (err error) {
	a.dir, err = os.MkdirTemp("", "nomad-")
	if err != nil {
		return err
	}
	config := filepath.Join(a.dir, "agent.hcl")
	if err := os.WriteFile(config, []byte(a.config()), 0o600); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(a.dir, "agent.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	process := exec.Command(a.binary, "agent", "-config", config)
	if a.Client && a.ClientOf == nil {
		// A development agent ends its tasks when it stops.
		process.Args = append(process.Args, "-dev")
	}
	process.Env, process.Stdout, process.Stderr, process.SysProcAttr = tools.Environment("GOGC=300"), log, log, endWithParent()
	if err := process.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	a.process, a.exited = process, exited
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	return nil
}

// Ready waits for a leader and the client, and bootstraps ACLs.
func (a *Agent) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	go func(exited <-chan struct{}) {
		select {
		case <-exited:
			cancel()
		case <-ctx.Done():
		}
	}(a.exited)
	if err := Until(ctx, a.probe); err != nil {
		return fmt.Errorf("the Nomad agent did not become ready: %w\n%s", err, a.Log())
	}
	return nil
}

// Log has the agent's warnings and errors, until it is stopped.
func (a *Agent) Log() string {
	log, _ := os.ReadFile(filepath.Join(a.dir, "agent.log"))
	return string(log)
}

func (a *Agent) probe() error {
	if leader, err := a.API.Status().Leader(); leader == "" {
		return errors.Join(errors.New("there is no leader"), err)
	}
	if a.Unbootstrapped {
		return nil
	}
	if a.ACL {
		if _, _, err := a.API.ACLTokens().BootstrapOpts(RootToken, nil); err != nil && !strings.Contains(err.Error(), "already done") {
			return err
		}
	}
	if a.Join != nil && a.Join.Region != a.Region {
		if _, err := a.Join.API.Status().RegionLeader(a.Region); err != nil {
			return err
		}
	}
	if keys, _, err := a.API.Keyring().List(nil); len(keys) == 0 {
		return errors.Join(errors.New("there is no key for variables"), err)
	}
	nodes, _, err := a.API.Nodes().List(&api.QueryOptions{Filter: fmt.Sprintf(`HTTPAddr == "127.0.0.1:%d"`, a.http)})
	at := slices.IndexFunc(nodes, func(n *api.NodeListStub) bool { return n.Status == api.NodeStatusReady && n.Drivers["raw_exec"] != nil })
	if at >= 0 {
		a.NodeID = nodes[at].ID
	} else if err == nil && a.Client {
		return errors.New("the client is not ready")
	}
	return err
}

// RPCAddress is where clients find the server.
func (a *Agent) RPCAddress() string { return fmt.Sprintf("127.0.0.1:%d", a.rpc) }

// Leads reports whether the agent is its region's leader.
func (a *Agent) Leads() bool {
	leader, _ := a.API.Status().Leader()
	return leader == a.RPCAddress()
}

// Stop ends the agent and its tasks, and removes its state. It can be launched again.
func (a *Agent) Stop() {
	if a.process != nil && a.Client && a.ClientOf == nil {
		_ = a.process.Process.Signal(os.Interrupt)
		select {
		case <-a.exited:
		case <-time.After(stopTimeout):
		}
	}
	a.Kill()
	if a.dir != "" {
		unmountUnder(a.dir)
		_ = os.RemoveAll(a.dir)
	}
}

// Kill ends the agent as a crash would.
func (a *Agent) Kill() {
	if a.process != nil {
		if a.ClientOf != nil {
			killDescendants(a.process.Process.Pid)
		}
		_ = a.process.Process.Kill()
		<-a.exited
		a.process = nil
	}
}

// Command prepares Nomad's own CLI for this agent.
func (a *Agent) Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, a.binary, args...)
	command.Env = tools.Environment("NOMAD_ADDR=" + a.Address)
	if a.ACL {
		command.Env = append(command.Env, "NOMAD_TOKEN="+RootToken)
	}
	return command
}

// Until calls condition until it gives no error, and returns its last one if the context ends first.
func Until(ctx context.Context, condition func() error) error {
	for {
		err := condition()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}
