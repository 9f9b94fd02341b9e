package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/releases"
)

const downloadTimeout = 10 * time.Minute

type installer struct {
	dir string
	// releaseSite and releaseKey are HashiCorp's when empty.
	releaseSite, releaseKey string
}

func (i installer) ensure(ctx context.Context, t Tool) (string, error) {
	path := filepath.Join(i.dir, t.Name+"-"+t.version, t.Name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	// The binary is moved into place last, so that an interrupted download leaves none.
	scratch, err := os.MkdirTemp(i.dir, "partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)

	fmt.Fprintf(os.Stderr, "Installing %s %s into .tools\n", t.Name, t.version)
	fetched, err := i.fetch(ctx, t, scratch)
	if err == nil {
		fetched, err = filepath.EvalSymlinks(fetched)
	}
	if err != nil {
		return "", fmt.Errorf("installing %s %s (to use your own binary, set %s): %w", t.Name, t.version, t.variable("BIN"), err)
	}
	return path, os.Rename(fetched, path)
}

func (i installer) fetch(ctx context.Context, t Tool, dir string) (string, error) {
	micromamba, _ := exec.LookPath("micromamba")
	switch {
	case micromamba != "" && t.conda != "":
		prefix := filepath.Join(dir, "prefix")
		_, err := Run(exec.CommandContext(ctx, micromamba, "create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge",
			t.conda+"="+t.version))
		if found, _ := filepath.Glob(filepath.Join(prefix, t.inPackage)); t.inPackage != "" && len(found) == 1 {
			return found[0], err
		}
		return filepath.Join(prefix, "bin", t.Name), err
	case t.release != nil:
		exact, err := version.NewVersion(t.version)
		if err != nil {
			return "", err
		}
		source := releases.ExactVersion{
			Product: *t.release, Version: exact, InstallDir: dir, Timeout: downloadTimeout, ApiBaseURL: i.releaseSite,
			ArmoredPublicKey: i.releaseKey,
		}
		path, err := source.Install(ctx)
		if errors.Is(err, os.ErrNotExist) {
			// hc-install refuses such an archive, but loses the reason.
			err = errors.New("the download failed, or its checksum is not the signed one")
		}
		return path, err
	case t.module != "":
		command := exec.CommandContext(ctx, "go", "install", t.module+"@v"+t.version)
		command.Env = append(os.Environ(), "GOBIN="+dir)
		_, err := Run(command)
		return filepath.Join(dir, t.Name), err
	}
	return "", errors.New("it comes from conda-forge, and micromamba is not on the PATH")
}
