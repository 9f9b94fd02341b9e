// Package acctest tests the provider as users meet it: a built binary, a real CLI and real Nomad agents.
//
// A test that uses it is named TestAcc…, and its package calls Main from TestMain.
package acctest

import (
	"context"
	"log"
	"os"
	"sync"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

var buildDir string

// built waits for the first test that needs it, so that unit tests in the same package need no tool.
var built = sync.OnceValues(func() (tfcli.CLI, error) {
	// Another build, such as an older release, shows whether a test can fail.
	if other := os.Getenv("PROVIDER_BIN"); other != "" {
		return tfcli.WithBinary(context.Background(), other, buildDir)
	}
	return tfcli.Build(context.Background(), ".", buildDir)
})

// Main runs a package's tests, and ends what they shared.
func Main(m *testing.M) {
	var err error
	buildDir, err = os.MkdirTemp("", "provider-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
	for _, shared := range []*sharedAgent{Server, Worker, Guarded} {
		shared.stop()
	}
}

// CLI is the selected CLI, with the provider built from the checkout.
func CLI(t *testing.T) tfcli.CLI {
	t.Helper()
	cli, err := built()
	Check(t, err)
	cli.Frugal = true
	return cli
}

// Check ends the test on an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal ends the test unless got is want.
func Equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
