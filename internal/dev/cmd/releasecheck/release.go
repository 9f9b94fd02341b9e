package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const (
	version = "9.8.7"
	prefix  = "terraform-provider-nomad_" + version + "_"
)

// A release is what goreleaser wrote, under the names that the registries look for.
type release struct {
	dist             string
	sums, signature  []byte
	keyID, publicKey string
}

func buildRelease(ctx context.Context, l *lab.Lab, root string) (*release, error) {
	goreleaser, err := tools.Goreleaser.Path(ctx)
	if err != nil {
		return nil, err
	}
	r := &release{dist: filepath.Join(l.Dir, "dist")}
	environment, err := r.makeKey(ctx, l)
	if err != nil {
		return nil, err
	}
	config, err := os.ReadFile(filepath.Join(root, ".goreleaser.yml"))
	if err != nil {
		return nil, err
	}
	if !*allPlatforms {
		config = regexp.MustCompile(`goos: \[.*\]`).ReplaceAll(config, []byte("goos: ["+runtime.GOOS+"]"))
		config = regexp.MustCompile(`goarch: \[.*\]`).ReplaceAll(config, []byte("goarch: ["+runtime.GOARCH+"]"))
	}
	configFile := filepath.Join(l.Dir, "goreleaser.yml")
	if err := os.WriteFile(configFile, fmt.Appendf(config, "\ndist: %q\nsnapshot:\n  version_template: %q\n", r.dist, version),
		0o600); err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, goreleaser, "release", "--snapshot", "--config", configFile)
	command.Dir, command.Env = root, environment
	if _, err := tools.Run(command); err != nil {
		return nil, err
	}

	var sumsErr, signatureErr error
	r.sums, sumsErr = os.ReadFile(filepath.Join(r.dist, prefix+"SHA256SUMS"))
	r.signature, signatureErr = os.ReadFile(filepath.Join(r.dist, prefix+"SHA256SUMS.sig"))
	fmt.Printf("Built and signed:\n%s", r.sums)
	if r.checksum(prefix+"manifest.json") == "" {
		return nil, errors.Join(errors.New("the checksums lack the manifest"), sumsErr)
	}
	return r, signatureErr
}

func (r *release) checksum(file string) string {
	if match := regexp.MustCompile(`(?m)^(\w{64})  ` + regexp.QuoteMeta(file) + `$`).FindSubmatch(r.sums); match != nil {
		return string(match[1])
	}
	return ""
}

// makeKey gives the environment in which gpg signs with a throwaway key.
func (r *release) makeKey(ctx context.Context, l *lab.Lab) ([]string, error) {
	home, err := os.MkdirTemp(l.Dir, "gpg-")
	if err != nil {
		return nil, err
	}
	gpg := func(args ...string) (string, error) {
		return tools.Run(exec.CommandContext(ctx, "gpg", append([]string{"--homedir", home, "--batch"}, args...)...))
	}
	l.Cleanup(func() { _ = exec.Command("gpgconf", "--homedir", home, "--kill", "gpg-agent").Run() })
	if _, err := gpg("--passphrase", "", "--quick-generate-key", "Throwaway key", "rsa2048", "sign", "1d"); err != nil {
		return nil, fmt.Errorf("making a key, which needs GnuPG: %w", err)
	}
	keys, err := gpg("--list-keys", "--with-colons")
	fingerprint := regexp.MustCompile(`(?m)^fpr:+(\w{24}(\w{16})):`).FindStringSubmatch(keys)
	if fingerprint == nil {
		return nil, errors.Join(errors.New("gpg lists no key"), err)
	}
	r.keyID = fingerprint[2]
	r.publicKey, err = gpg("--armor", "--export")
	return append(os.Environ(), "GNUPGHOME="+home, "GPG_FINGERPRINT="+fingerprint[1]), err
}
