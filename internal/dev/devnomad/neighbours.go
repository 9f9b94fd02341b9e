package devnomad

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// A Neighbour is a development server of Vault or Consul, on loopback and in memory. It ends with its context.
type Neighbour struct{ Address, Binary string }

// StartVault has RootToken as its root token too.
func StartVault(ctx context.Context) (Neighbour, error) {
	// Vault also listens on the next port.
	port, err := freePorts(2)
	if err != nil {
		return Neighbour{}, err
	}
	return startNeighbour(ctx, tools.Vault, port, "/v1/sys/health", `"standby":false`,
		"server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+RootToken, fmt.Sprintf("-dev-listen-address=127.0.0.1:%d", port))
}

// StartConsul serves nothing but its HTTP API.
func StartConsul(ctx context.Context) (Neighbour, error) {
	port, err := freePorts(3)
	if err != nil {
		return Neighbour{}, err
	}
	config := fmt.Sprintf("disable_update_check = true\nports { http = %d, server = %d, serf_lan = %d, serf_wan = -1, dns = -1, grpc = -1 }",
		port, port+1, port+2)
	return startNeighbour(ctx, tools.Consul, port, "/v1/status/leader", "127.0.0.1",
		"agent", "-dev", "-bind=127.0.0.1", "-client=127.0.0.1", "-hcl", config)
}

// startNeighbour waits until the answer at the path has the text.
func startNeighbour(ctx context.Context, tool tools.Tool, port int, path, text string, args ...string) (Neighbour, error) {
	binary, err := tool.Path(ctx)
	if err != nil {
		return Neighbour{}, err
	}
	process := exec.CommandContext(ctx, binary, args...)
	process.Env, process.SysProcAttr = tools.Environment(), endWithParent()
	if err := process.Start(); err != nil {
		return Neighbour{}, err
	}
	go func() { _ = process.Wait() }()

	started := Neighbour{Address: fmt.Sprintf("http://127.0.0.1:%d", port), Binary: binary}
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return started, Until(starting, func() error {
		response, err := http.Get(started.Address + path)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if body, err := io.ReadAll(response.Body); !strings.Contains(string(body), text) {
			return errors.Join(fmt.Errorf("%s is not ready: %s", tool.Name, body), err)
		}
		return nil
	})
}
