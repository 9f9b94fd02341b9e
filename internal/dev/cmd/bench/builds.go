//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// A build is a provider to measure. Only the checkout's reports its CPU time and memory, and can act as the limit.
type build struct {
	cli        tfcli.CLI
	isCheckout bool
}

// builds has the checkout's, and then the one that -against names.
var builds []build

func prepareBuilds(ctx context.Context, l *lab.Lab) error {
	cli, err := tfcli.Build(ctx, "./internal/dev/cmd/bench/plugin", l.Dir)
	builds = []build{{cli, true}}
	if err != nil || *against == "" {
		return err
	}
	dir, err := os.MkdirTemp(l.Dir, "against-")
	if err != nil {
		return err
	}
	binary, err := filepath.Abs(*against)
	if about, missing := os.Stat(binary); missing != nil || about.IsDir() {
		binary = filepath.Join(dir, "built")
		err = buildRevision(ctx, *against, filepath.Join(dir, "source"), binary)
	}
	if err != nil {
		return fmt.Errorf("-against takes the path of a provider's binary, or a git revision: %w", err)
	}
	cli, err = tfcli.WithBinary(ctx, binary, dir)
	builds = append(builds, build{cli: cli})
	return err
}

func buildRevision(ctx context.Context, revision, source, binary string) error {
	root, err := tools.Root()
	for _, args := range [][]string{
		{"git", "clone", "--quiet", "--shared", "--no-checkout", root, source},
		{"git", "-C", source, "checkout", "--quiet", "--detach", revision, "--"},
		{"go", "-C", source, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "."},
	} {
		if err == nil {
			_, err = tools.Run(exec.CommandContext(ctx, args[0], args[1:]...))
		}
	}
	return err
}
