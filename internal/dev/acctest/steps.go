package acctest

import (
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// terraform-plugin-testing takes its settings only from the environment. Other runs of a CLI do not inherit these.
var selectCLIForSteps = sync.OnceValue(func() error {
	cli, err := built()
	if err != nil {
		return err
	}
	errs := []error{os.Setenv("TF_ACC_TERRAFORM_PATH", cli.Binary), os.Setenv("CHECKPOINT_DISABLE", "1"), os.Setenv("GOGC", "400")}
	if cli.Name == tools.Tofu.Name {
		errs = append(errs, os.Setenv("TF_ACC_PROVIDER_HOST", "registry.opentofu.org"), os.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp"))
	}
	return errors.Join(errs...)
})

// RunSteps runs a case of terraform-plugin-testing on the selected CLI, with the provider in this process.
// That checks for an empty plan after each step, and destroys at the end.
func RunSteps(t *testing.T, server func() tfprotov6.ProviderServer, steps resource.TestCase) {
	t.Helper()
	Check(t, selectCLIForSteps())
	steps.ProtoV6ProviderFactories = map[string]func() (tfprotov6.ProviderServer, error){
		"nomad": func() (tfprotov6.ProviderServer, error) { return server(), nil },
	}
	resource.UnitTest(t, steps)
}
