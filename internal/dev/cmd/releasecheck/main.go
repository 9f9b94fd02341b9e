// Releasecheck installs the provider as users will: from a signed release in a registry, from a mirror, and by "make install".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/signing"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

var allPlatforms = flag.Bool("all", false, "build for every platform, not only this one")

type checker struct {
	*lab.Lab
	nomad *devnomad.Agent
	// genuine and forged configure a CLI for the registry with the right signature, and with a stranger's.
	genuine, forged, keyID string
	// installed is a user's folder after "make install".
	installed string
	mirror    *mirror
}

func main() {
	flag.Parse()
	lab.Main(run)
}

func run(ctx context.Context, l *lab.Lab) error {
	c, err := prepare(ctx, l)
	if err != nil {
		return err
	}
	for _, tool := range []tools.Tool{tools.Terraform, tools.Tofu} {
		cli, err := tfcli.New(ctx, tool)
		if err == nil {
			err = errors.Join(c.fromRegistry(ctx, cli), c.refusesForgery(ctx, cli), c.fromMakeInstall(ctx, cli), c.fromMirror(ctx, cli))
		}
		if err != nil {
			return err
		}
		fmt.Printf("%s %s: ran the example from the signed release, refused a wrong signature, and installed after make install "+
			"and from both kinds of mirror\n", cli.Name, cli.Version)
	}
	return nil
}

func prepare(ctx context.Context, l *lab.Lab) (*checker, error) {
	root, err := tools.Root()
	if err != nil {
		return nil, err
	}
	release, err := buildRelease(ctx, l, root)
	if err != nil {
		return nil, err
	}
	stranger, err := signing.NewKey()
	if err != nil {
		return nil, err
	}
	forgery, err := stranger.Sign(release.sums)
	if err != nil {
		return nil, err
	}
	c := &checker{
		Lab: l, keyID: release.keyID, genuine: serve(l, release, release.signature), forged: serve(l, release, forgery),
		installed: filepath.Join(l.Dir, "home"),
	}
	clone := filepath.Join(l.Dir, "clone")
	if _, err := tools.Run(exec.CommandContext(ctx, "git", "clone", root, clone)); err != nil {
		return nil, err
	}
	if err := lab.Install(ctx, clone, c.installed); err != nil {
		return nil, err
	}
	c.mirror, err = buildMirror(ctx, l, clone)
	if err != nil {
		return nil, err
	}
	c.nomad, err = l.Agent(ctx, devnomad.Options{Client: true})
	return c, err
}

// example is for a user with an empty folder, so that only the registry can supply the provider.
func (c *checker) example(cli tfcli.CLI, config string) (*tfcli.Workspace, error) {
	home, err := os.MkdirTemp(c.Dir, "home-")
	if err == nil {
		cli, err = cli.Configured(home, config)
	}
	if err != nil {
		return nil, err
	}
	return c.MainExample(cli, home, c.nomad.Address)
}

func (c *checker) fromRegistry(ctx context.Context, cli tfcli.CLI) error {
	example, err := c.example(cli, c.genuine)
	if err != nil {
		return err
	}
	output, err := example.Run(ctx, "init")
	if err != nil || !strings.Contains(output, "signed, key ID "+c.keyID) {
		return errors.Join(fmt.Errorf("init did not verify the signature:\n%s", output), err)
	}
	binaries, _ := filepath.Glob(filepath.Join(example.Dir, ".terraform/providers/*/*/nomad/*/*/terraform-provider-nomad_v"+version))
	if len(binaries) != 1 {
		return errors.New("the archive lacks a binary with the name that the registries expect")
	}
	if stamp, err := tools.Run(exec.CommandContext(ctx, binaries[0], "-version")); strings.TrimSpace(stamp) != version {
		return errors.Join(fmt.Errorf("the binary says that it is version %q", stamp), err)
	}
	for _, args := range [][]string{tfcli.Apply, tfcli.PlanNothing, tfcli.Destroy} {
		if _, err := example.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) refusesForgery(ctx context.Context, cli tfcli.CLI) error {
	example, err := c.example(cli, c.forged)
	if err != nil {
		return err
	}
	if output, err := example.Run(ctx, "init"); err == nil || !strings.Contains(output, "sign") {
		return fmt.Errorf("init did not refuse a wrong signature:\n%s", output)
	}
	return nil
}

func (c *checker) fromMakeInstall(ctx context.Context, cli tfcli.CLI) error {
	example, err := c.MainExample(cli, c.installed, c.nomad.Address)
	for _, command := range []string{"init", "plan"} {
		if err == nil {
			_, err = example.Run(ctx, command)
		}
	}
	return err
}
