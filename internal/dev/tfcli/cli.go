// Package tfcli runs a real Terraform or OpenTofu with a provider built from the checkout.
package tfcli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// Source is the provider's address in required_providers.
const Source = "terraformprovidernomad/nomad"

// Registries are the hosts under which Terraform and OpenTofu look for the Source.
var Registries = []string{"registry.terraform.io", "registry.opentofu.org"}

const binaryName = "terraform-provider-nomad"

// RequiredProviders is the block that every configuration needs.
const RequiredProviders = `terraform {
  required_providers {
    nomad = { source = "` + Source + `" }
  }
}
`

// A CLI is a binary together with the configuration that tells it where providers are.
type CLI struct {
	Name, Binary, Version string
	// ConfigFile is empty for the user's own.
	ConfigFile string
	// Frugal halves the work of a small run: the CLI and the provider make no TLS keys for each other, collect less
	// garbage, and each run on one core.
	Frugal bool
}

// New finds the tool, and installs it if need be.
func New(ctx context.Context, tool tools.Tool) (CLI, error) {
	binary, err := tool.Path(ctx)
	if err != nil {
		return CLI{}, err
	}
	command := exec.CommandContext(ctx, binary, "version", "-json")
	command.Env = tools.Environment()
	output, err := command.Output()
	var about struct {
		Version string `json:"terraform_version"`
	}
	if err == nil {
		err = json.Unmarshal(output, &about)
	}
	if err != nil {
		return CLI{}, fmt.Errorf("asking %s for its version: %w", binary, err)
	}
	return CLI{Name: tool.Name, Binary: binary, Version: about.Version}, nil
}

// ImportsByIdentity is true of Terraform from 1.12 on, and of no OpenTofu that is tested.
func (c CLI) ImportsByIdentity() bool {
	release, err := version.NewVersion(c.Version)
	return err == nil && c.Name == tools.Terraform.Name && release.GreaterThanOrEqual(version.Must(version.NewVersion("1.12")))
}

// Selected is the CLI that the environment asks for.
func Selected(ctx context.Context) (CLI, error) {
	tool, err := tools.CLI()
	if err != nil {
		return CLI{}, err
	}
	return New(ctx, tool)
}

// Build compiles a main package of the checkout into dir, and has the selected CLI use it as the provider. No init is needed then.
func Build(ctx context.Context, mainPackage, dir string) (CLI, error) {
	if err := Compile(ctx, mainPackage, filepath.Join(dir, binaryName)); err != nil {
		return CLI{}, err
	}
	return withProviderIn(ctx, dir)
}

// WithBinary is Build for a provider that has been built already, at this absolute path.
func WithBinary(ctx context.Context, binary, dir string) (CLI, error) {
	if err := os.Symlink(binary, filepath.Join(dir, binaryName)); err != nil {
		return CLI{}, err
	}
	return withProviderIn(ctx, dir)
}

func withProviderIn(ctx context.Context, dir string) (CLI, error) {
	cli, err := Selected(ctx)
	if err != nil {
		return CLI{}, err
	}
	return cli.Configured(dir, Overrides(dir, Source))
}

// Overrides is a configuration under which the binary in dir serves these source addresses.
func Overrides(dir string, sources ...string) string {
	var lines strings.Builder
	for _, source := range sources {
		fmt.Fprintf(&lines, "    %q = %q\n", source, dir)
	}
	return "provider_installation {\n  dev_overrides {\n" + lines.String() + "  }\n}\n"
}

// Mirrored has the built provider in a local mirror in dir, as "make install" does. Init is needed then, and asks no registry.
func (c CLI) Mirrored(dir string) (CLI, error) {
	binary := filepath.Join(filepath.Dir(c.ConfigFile), binaryName)
	for _, registry := range Registries {
		folder := filepath.Join(dir, registry, Source, "0.1.0", runtime.GOOS+"_"+runtime.GOARCH)
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.Symlink(binary, filepath.Join(folder, binaryName))); err != nil {
			return CLI{}, err
		}
	}
	return c.Configured(dir, fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", dir))
}

// WithProvider has the CLI use another provider's binary as well.
func (c CLI) WithProvider(dir, source, binary string) (CLI, error) {
	ours := filepath.Join(filepath.Dir(c.ConfigFile), binaryName)
	err := errors.Join(os.Symlink(ours, filepath.Join(dir, binaryName)), os.Symlink(binary, filepath.Join(dir, filepath.Base(binary))))
	if err != nil {
		return CLI{}, err
	}
	return c.Configured(dir, Overrides(dir, Source, source))
}

// Configured writes the CLI's configuration into dir.
func (c CLI) Configured(dir, config string) (CLI, error) {
	c.ConfigFile = filepath.Join(dir, "cli.tfrc")
	return c, os.WriteFile(c.ConfigFile, []byte(config), 0o600)
}

// Compile builds a main package of the checkout. It strips the binary, as a release does.
func Compile(ctx context.Context, mainPackage, binary string, env ...string) error {
	root, err := tools.Root()
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, mainPackage)
	command.Dir, command.Env = root, append(os.Environ(), env...)
	_, err = tools.Run(command)
	return err
}
