// Package tools installs the programs that development needs into .tools, at pinned versions.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
)

// A Tool is a program and the places that it can come from, which are tried in this order.
type Tool struct {
	// Name is the binary's. NAME_BIN selects another binary, and NAME_VERSION another version.
	Name, version string

	conda string
	// inPackage is where the conda package has the binary, as a pattern, if that is not bin.
	inPackage string
	release   *product.Product
	module    string
	// exact tools ignore the variables.
	exact bool
}

// The tools.
var (
	Nomad     = Tool{Name: "nomad", version: "1.11.3", conda: "nomad", release: &product.Nomad}
	Terraform = Tool{Name: "terraform", version: "1.15.5", conda: "terraform", release: &product.Terraform}
	Tofu      = Tool{Name: "tofu", version: "1.11.5", conda: "opentofu"}
	Vault     = Tool{Name: "vault", version: "2.0.1", conda: "vault", release: &product.Vault}
	Consul    = Tool{Name: "consul", version: "1.7.3", conda: "consul", release: &product.Consul}
	Lint      = Tool{
		Name: "golangci-lint", version: "2.12.2", conda: "golangci-lint", module: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint",
	}
	Goreleaser    = Tool{Name: "goreleaser", version: "2.11.2", conda: "goreleaser", module: "github.com/goreleaser/goreleaser/v2"}
	VaultProvider = Tool{
		Name: "terraform-provider-vault", version: "5.9.0", conda: "terraform-provider-vault", inPackage: "plugins/*/*/vault/*/*/*",
	}
	PluginDocs = Tool{Name: "tfplugindocs", version: "0.25.0", module: "github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs"}

	All = []Tool{Nomad, Terraform, Tofu, Vault, VaultProvider, Consul, Lint, Goreleaser, PluginDocs}
)

// CLI is the tool that runs configurations: Terraform, or OpenTofu if the variable CLI says "tofu".
func CLI() (Tool, error) {
	switch name := os.Getenv("CLI"); name {
	case "", Terraform.Name:
		return Terraform, nil
	case Tofu.Name:
		return Tofu, nil
	default:
		return Tool{}, fmt.Errorf("CLI is %q; set it to terraform or tofu, and select a binary with TERRAFORM_BIN or TOFU_BIN", name)
	}
}

// Root is the folder of the checkout.
var Root = sync.OnceValues(func() (string, error) {
	output, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil || len(strings.TrimSpace(string(output))) == 0 {
		return "", errors.Join(errors.New("run this inside the checkout, with Go on the PATH"), err)
	}
	return strings.TrimSpace(string(output)), nil
})

// At is the tool at this very version.
func (t Tool) At(version string) Tool {
	t.version, t.exact = version, true
	return t
}

// AtLeast is the tool at its pinned version if an older one than this is selected.
func (t Tool) AtLeast(least string) Tool {
	if selected, err := version.NewVersion(os.Getenv(t.variable("VERSION"))); err == nil &&
		selected.LessThan(version.Must(version.NewVersion(least))) {
		return t.At(t.version)
	}
	return t
}

var installing sync.Mutex

// Path gives the binary, and installs it first if need be.
func (t Tool) Path(ctx context.Context) (string, error) {
	if chosen := os.Getenv(t.variable("BIN")); chosen != "" && !t.exact {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("%s does not name a program: %w", t.variable("BIN"), err)
		}
		return filepath.Abs(path)
	}
	root, err := Root()
	if err != nil {
		return "", err
	}
	installing.Lock()
	defer installing.Unlock()
	if !t.exact {
		t.version = cmp.Or(os.Getenv(t.variable("VERSION")), t.version)
	}
	return installer{dir: filepath.Join(root, ".tools")}.ensure(ctx, t)
}

func (t Tool) variable(suffix string) string {
	return strings.ToUpper(strings.ReplaceAll(t.Name, "-", "_")) + "_" + suffix
}
