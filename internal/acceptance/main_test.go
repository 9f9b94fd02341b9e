// Package acceptance holds the scenarios that cross families of types.
package acceptance

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }
