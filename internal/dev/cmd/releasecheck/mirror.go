package main

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const lockFile = ".terraform.lock.hcl"

// A mirror is what "make mirror" wrote, with a static host in front of it.
type mirror struct {
	dir, url, certificateFile string
	platforms                 []string
	// guide has the CLI configurations, with a folder and a URL of its own.
	guide string
}

func buildMirror(ctx context.Context, l *lab.Lab, checkout string) (*mirror, error) {
	m := &mirror{
		dir: filepath.Join(l.Dir, "mirror"), certificateFile: filepath.Join(l.Dir, "mirror.pem"),
		platforms: []string{runtime.GOOS + "_" + runtime.GOARCH, "windows_amd64"},
	}
	args := []string{"-C", checkout, "mirror", "MIRROR=" + m.dir}
	if !*allPlatforms {
		args = append(args, "PLATFORMS="+strings.Join(m.platforms, " "))
	}
	if _, err := tools.Run(exec.CommandContext(ctx, "make", args...)); err != nil {
		return nil, err
	}
	host := httptest.NewTLSServer(http.FileServer(http.Dir(m.dir)))
	l.Cleanup(host.Close)
	guide, err := os.ReadFile(filepath.Join(checkout, "docs", "guides", "installing.md"))
	m.url, m.guide = host.URL+"/", string(guide)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw})
	return m, errors.Join(err, os.WriteFile(m.certificateFile, certificate, 0o600))
}

// fromMirror follows the guide: one user locks every platform, and others install under that lock file.
func (c *checker) fromMirror(ctx context.Context, cli tfcli.CLI) error {
	config := regexp.MustCompile("(?s)```hcl\n(.*?)```").FindStringSubmatch(c.mirror.guide)
	if config == nil {
		return errors.New("the guide has no CLI configuration")
	}
	overNetwork := strings.Replace(config[1], "https://mirror.example.com/", c.mirror.url, 1)
	fromFolder := strings.NewReplacer("network_mirror", "filesystem_mirror",
		`url     = "https://mirror.example.com/"`, fmt.Sprintf("path = %q", c.mirror.dir)).Replace(config[1])
	if overNetwork == config[1] || !strings.Contains(fromFolder, c.mirror.dir) {
		return errors.New("the guide's CLI configuration lacks the URL that this check replaces")
	}
	return errors.Join(
		c.lockAndInstall(ctx, cli, overNetwork, "-net-mirror="+c.mirror.url),
		c.lockAndInstall(ctx, cli, fromFolder, "-fs-mirror="+c.mirror.dir),
	)
}

func (c *checker) lockAndInstall(ctx context.Context, cli tfcli.CLI, config, source string) error {
	example, err := c.example(cli, config)
	if err != nil {
		return err
	}
	example.Env = append(example.Env, "SSL_CERT_FILE="+c.mirror.certificateFile)
	lock := []string{"providers", "lock", source}
	for _, platform := range c.mirror.platforms {
		lock = append(lock, "-platform="+platform)
	}
	lock = append(lock, tfcli.Source)
	for _, args := range [][]string{lock, {"init", "-lockfile=readonly"}, tfcli.Apply, tfcli.Destroy} {
		if _, err := example.Run(ctx, args...); err != nil {
			return err
		}
	}
	locked, err := os.ReadFile(filepath.Join(example.Dir, lockFile))
	if strings.Count(string(locked), `"h1:`) < len(c.mirror.platforms) {
		return errors.Join(fmt.Errorf("the lock file lacks a platform:\n%s", locked), err)
	}

	// A build of the same source has the same checksum.
	colleague, err := c.MainExample(cli, c.installed, c.nomad.Address)
	if err == nil {
		err = colleague.Write(lockFile, string(locked))
	}
	if err == nil {
		_, err = colleague.Run(ctx, "init", "-lockfile=readonly")
	}
	return err
}
