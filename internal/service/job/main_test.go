package job_test

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }
