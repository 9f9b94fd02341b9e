package lab

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// MainExample copies examples/autoscaled-job out of the checkout. The CLI takes home for the user's folder.
func (l *Lab) MainExample(cli tfcli.CLI, home, address string) (*tfcli.Workspace, error) {
	root, err := tools.Root()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(l.Dir, "example-")
	if err != nil {
		return nil, err
	}
	workspace := &tfcli.Workspace{
		CLI: cli, Dir: dir,
		Env: []string{"HOME=" + home, "TMPDIR=" + l.Dir, "XDG_DATA_HOME=", "XDG_CONFIG_HOME=", "TF_VAR_nomad_address=" + address},
	}
	for _, name := range []string{"main.tf", "api.nomad.hcl"} {
		text, err := os.ReadFile(filepath.Join(root, "examples", "autoscaled-job", name))
		if err == nil {
			err = workspace.Write(name, string(text))
		}
		if err != nil {
			return nil, err
		}
	}
	return workspace, nil
}

// Install runs a checkout's "make install" for a user whose folder is home.
func Install(ctx context.Context, checkout, home string) error {
	_, err := tools.Run(exec.CommandContext(ctx, "make", "-C", checkout, "install", "INSTALL_HOME="+home))
	return err
}
