package acctest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// HostVolumesSince is the first release of Nomad with dynamic host volumes.
const HostVolumesSince = "1.10"

// PluginID is that of the CSI plugin for tests.
const PluginID = "memory"

var builtPlugin = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(buildDir, "csiplugin")
	// The exec driver runs a task as nobody.
	return binary, errors.Join(tfcli.Compile(context.Background(), "./internal/dev/cmd/csiplugin", binary, "CGO_ENABLED=0"),
		os.Chmod(binary, 0o755))
})

// PluginBinary is the CSI plugin for tests, which with an argument only sleeps.
func PluginBinary(t *testing.T) string {
	t.Helper()
	binary, err := builtPlugin()
	Check(t, err)
	return binary
}

// StorageAgent is one for a single test, on which jobs can use both kinds of volume.
func StorageAgent(t *testing.T) Own {
	t.Helper()
	return Own{Client: true, Sleeper: PluginBinary(t), Since: HostVolumesSince}
}

// PluginJobspec runs the CSI plugin.
func PluginJobspec(t *testing.T) string {
	t.Helper()
	return fmt.Sprintf(`
		job "plugin" {
		  group "g" {
		    update { max_parallel = 0 }
		    restart {
		      attempts = 10
		      delay    = "1s"
		    }
		    task "t" {
		      driver = "raw_exec"
		      config { command = %q }
		      csi_plugin {
		        id   = %q
		        type = "monolith"
		      }
		      resources {
		        cpu    = 1
		        memory = 64
		      }
		    }
		  }
		}`, PluginBinary(t), PluginID)
}

// StartPlugin runs the CSI plugin outside Terraform, and waits until it is healthy.
func (p *Project) StartPlugin() {
	p.T.Helper()
	p.Write("plugin.nomad", PluginJobspec(p.T))
	p.NomadCLI("job", "run", "-detach", "plugin.nomad")
	p.Until("the plugin is healthy", func() bool {
		plugin, _, _ := p.Nomad.API.CSIPlugins().Info(PluginID, nil)
		return plugin != nil && plugin.ControllersHealthy > 0 && plugin.NodesHealthy > 0
	})
}

// PluginCalls are the log's lines for a method of the plugin, such as "DeleteVolume", once there are at least as many as expected.
func (p *Project) PluginCalls(method string, expected int) (calls []string) {
	p.T.Helper()
	plugin := Project{T: p.T, Nomad: p.Nomad, ID: "plugin"}
	p.Until("the plugin has logged "+method, func() bool {
		log := plugin.TaskFile("alloc/logs/t.stdout.0")
		calls = slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.Contains(line, "/"+method+`"`) })
		// A log that is still empty would prove nothing.
		return log != "" && len(calls) >= expected
	})
	return calls
}

// CSIVolumes are all that Nomad has.
func (p *Project) CSIVolumes() (volumes []*api.CSIVolume) {
	p.T.Helper()
	for _, stub := range Answer(p.Nomad.API.CSIVolumes().List(&api.QueryOptions{Namespace: api.AllNamespacesNamespace}))(p.T) {
		volumes = append(volumes,
			Answer(p.Nomad.API.CSIVolumes().Info(url.PathEscape(stub.ID), &api.QueryOptions{Namespace: stub.Namespace}))(p.T))
	}
	return volumes
}

// HostVolumes are all that Nomad has.
func (p *Project) HostVolumes() (volumes []*api.HostVolume) {
	p.T.Helper()
	for _, stub := range Answer(p.Nomad.API.HostVolumes().List(&api.HostVolumeListRequest{},
		&api.QueryOptions{Namespace: api.AllNamespacesNamespace}))(p.T) {
		volumes = append(volumes, Answer(p.Nomad.API.HostVolumes().Get(stub.ID, &api.QueryOptions{Namespace: stub.Namespace}))(p.T))
	}
	return volumes
}

// AddNode starts another client of the project's agent.
func (p *Project) AddNode() *devnomad.Agent {
	p.T.Helper()
	return Own{Client: true, ClientOf: p.Nomad, Since: p.Nomad.Since}.Get(p.T)
}
