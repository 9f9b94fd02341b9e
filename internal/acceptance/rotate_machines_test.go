package acceptance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const rotateMachines = "rotate-machines"

func TestAccRotateMachines_NoRequestFails(t *testing.T) {
	p := rotatingProject(t)
	p.Apply()
	old := []string{p.Attribute("nomad_node.worker[0]", "id"), p.Attribute("nomad_node.worker[1]", "id")}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var traffic errgroup.Group
	services := map[string]int{"web": 2, "admin": 1}
	for name := range services {
		traffic.Go(func() error {
			return (&balancer{nomad: p.Nomad.API, service: name, admitted: map[string]bool{}}).run(ctx)
		})
	}
	wantOnOldNodes := func(want bool) {
		for name, count := range services {
			nodeIDs, err := p.Nomad.HealthyOn(name)
			acctest.Check(t, err)
			nodeIDs = slices.DeleteFunc(nodeIDs, func(id string) bool { return slices.Contains(old, id) != want })
			acctest.Equal(t, "healthy allocations of "+name+" where they belong", len(nodeIDs), count)
		}
	}
	p.Set("generation", "2")
	p.Set("image", "bad")
	p.ApplyFails().Has("The work is not healthy on the new node").Lacks("Destruction complete")
	wantOnOldNodes(true)

	p.Set("generation", "3")
	p.Set("image", "good")
	p.Apply()
	wantOnOldNodes(false)
	p.PlanNothing()
	stop()
	acctest.Check(t, traffic.Wait())

	p.Until("the old machines are gone", func() bool {
		return !slices.ContainsFunc(old, func(id string) bool {
			_, err := p.Nomad.API.Nodes().Meta().Read(id, nil)
			return err == nil
		})
	})
	p.Destroy()
}

func rotatingProject(t *testing.T) *acctest.Project {
	t.Helper()
	p := exampleProject(t, acctest.Own{}, rotateMachines)
	t.Cleanup(func() {
		disks, _ := filepath.Glob(filepath.Join(p.Dir, ".terraform", "machines", "*"))
		for _, disk := range disks {
			stop := exec.Command("sh", filepath.Join(p.Dir, "machine.sh"), "stop")
			stop.Env = append(os.Environ(), "DISK="+disk)
			acctest.Check(t, stop.Run())
		}
	})
	nomad, err := tools.Nomad.Path(t.Context())
	acctest.Check(t, err)
	bin := t.TempDir()
	acctest.Check(t, os.Symlink(nomad, filepath.Join(bin, "nomad")))
	acctest.Check(t, tfcli.Compile(t.Context(), "./internal/dev/cmd/webserver", filepath.Join(bin, "webserver")))
	var ports []string
	for range 6 {
		port, err := devnomad.FreePort()
		acctest.Check(t, err)
		ports = append(ports, fmt.Sprint(port))
	}
	p.Frugal = false // That would drop the PATH.
	p.Env = append(p.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	p.Set("nomad_address", p.Proxy.Address)
	p.Set("server", p.Nomad.RPCAddress())
	p.Set("ports", "["+strings.Join(ports, ",")+"]")
	p.Set("web_server", fmt.Sprintf("[%q]", filepath.Join(bin, "webserver")))
	return p
}

// A balancer admits each registered address once it has answered. From then on it may not fail while it is registered.
type balancer struct {
	nomad    *api.Client
	service  string
	admitted map[string]bool
}

func (b *balancer) run(ctx context.Context) error {
	for ticks := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-ticks {
		if err := b.askAll(); err != nil {
			return err
		}
	}
	return nil
}

func (b *balancer) askAll() error {
	registered, _, err := b.nomad.Services().Get(b.service, nil)
	if err != nil {
		return err
	}
	served := false
	for _, instance := range registered {
		response, err := http.Get(fmt.Sprintf("http://%s:%d", instance.Address, instance.Port))
		if err == nil {
			served, b.admitted[instance.AllocID] = true, true
			err = response.Body.Close()
		}
		if err != nil && b.admitted[instance.AllocID] {
			return fmt.Errorf("a request has failed: %w", err)
		}
	}
	if !served {
		return errors.New("a request to " + b.service + " had nowhere to go")
	}
	return nil
}
