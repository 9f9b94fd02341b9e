package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const (
	vault = "vault"
	// The tests of the bootstrap run this one.
	newManagementToken = "new-management-token"
)

func TestAccVault_JobReadsItsSecretAndARotationRollsItOut(t *testing.T) {
	server, err := devnomad.StartVault(t.Context())
	acctest.Check(t, err)
	block := strings.Replace(textOf(t, filepath.Join(examplesDir, vault, "agent.hcl")), "https://vault.example.com:8200", server.Address, 1)
	acctest.Equal(t, "the agent is given this Vault", strings.Contains(block, server.Address), true)
	p := exampleProject(t, acctest.Own{Client: true, Vault: block}, vault).WithWriteOnly()
	binary, err := tools.VaultProvider.Path(t.Context())
	acctest.Check(t, err)
	p.CLI, err = p.WithProvider(t.TempDir(), "hashicorp/vault", binary)
	acctest.Check(t, err)
	p.ID, p.Env = "web", append(p.Env, "VAULT_ADDR="+server.Address, "VAULT_TOKEN="+devnomad.RootToken)
	p.Set("nomad_address", p.Proxy.Address)
	p.Trace()

	// Each task notes what it was started with.
	started := filepath.Join(t.TempDir(), "started")
	p.Write("web.nomad.hcl", strings.NewReplacer(`"/bin/sleep"`, `"/bin/sh"`,
		`["3600"]`, fmt.Sprintf(`["-c", "printenv PASSWORD >> %s; exec sleep 3600"]`, started)).Replace(p.Read("web.nomad.hcl")))
	const first, second = "first-hunter2", `it's "#2"`
	for version, password := range []string{first, second} {
		p.Set("database_password", password)
		p.Set("password_version", strconv.Itoa(version+1))
		p.Plan().Apply()
		p.Until("both tasks have noted it", func() bool {
			noted, _ := os.ReadFile(started)
			return strings.Count(string(noted), password) == 2
		})
		p.EverythingKept().Lacks(first, "#2")
		p.PlanNothing()
	}
	acctest.Equal(t, "the passwords at each start", textOf(t, started), strings.Repeat(first+"\n", 2)+strings.Repeat(second+"\n", 2))

	// The role is for one job alone.
	p.Write("other.nomad.hcl", strings.NewReplacer(`job "web"`, `job "other"`,
		"update {", "update {\nprogress_deadline = \"0s\"").Replace(p.Read("web.nomad.hcl")))
	p.Write("other.tf", `
		resource "nomad_job" "other" {
		  jobspec = file("other.nomad.hcl")
		  detach  = false
		}`)
	p.ApplyFails().Has(`The rollout of job "other" failed`, "failed to login with JWT", "nomad_job_id")
	acctest.Equal(t, "starts", strings.Count(textOf(t, started), "\n"), 4)
	p.Destroy()
}
