package acceptance

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const (
	policies = "policies"
	packs    = "packs"
)

func TestAccFunctions_APolicyFailsThePlanWithoutACluster(t *testing.T) {
	p := exampleProject(t, acctest.Own{}, policies)
	p.ID = "api"
	p.Env = append(p.Env, "NOMAD_ADDR=http://nomad.invalid")
	p.Plan().Does("create", "nomad_job.api")
	p.Fail("plan", "-var=release=latest").Has("No image may be :latest.")
	good := p.Read("api.nomad.hcl")
	p.Write("api.nomad.hcl", strings.Replace(good, "256", "2048", 1))
	p.Fail("plan").Has("No task may have more than 1024 MB.")
	p.Write("api.nomad.hcl", strings.Replace(good, "resources", "resorces", 1))
	p.Fail("plan").Has(`"task" has no block "resorces". Did you mean "resources"?`)
	p.Edit("    vars = local.vars", "    vars = local.vars\nallow_fs = true")
	p.Write("docker", "docker")
	p.Write("api.nomad.hcl", strings.Replace(good, "resources {", "template { data = file(\"docker\") }\nresources {", 1))
	p.Plan().Does("create", "nomad_job.api")
	p.Write("api.nomad.hcl", strings.Replace(good, `"docker"`, `file("docker")`, 1))
	p.Fail("plan", "-var=release=latest").Has("A task's driver and config have to be known")

	p.Write("api.nomad.hcl", good)
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address)
	p.Apply()
	tasks := p.Job().TaskGroups[0].Tasks
	acctest.Equal(t, "the additions", p.Job().Meta["team"]+" "+tasks[0].Env["LOG_FORMAT"]+" "+tasks[1].Name, "shop json log-shipper")
	acctest.Equal(t, "the sidecar's env", len(tasks[1].Env), 0)
	p.PlanNothing()

	p.Write("house-rules.nomad.hcl", strings.Replace(p.Read("house-rules.nomad.hcl"), ":2.1", ":2.2", 1))
	p.PlanDuringOutage().Has("group[api].task[log-shipper].config.image: registry.example.invalid/log-shipper:2.1 ->")
}

func TestAccFunctions_APackWithAnUnknownAndSensitiveValue(t *testing.T) {
	p := exampleProject(t, acctest.Own{}, packs)
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address)
	p.Set("database_password", "marker")
	saved := p.Plan().Does("create", `nomad_job.shop["api"]`).Does("create", `nomad_job.shop["worker"]`)
	saved.Lacks("marker")
	saved.Apply().Lacks("marker")
	p.ID = "shop-worker"
	acctest.Equal(t, "the value", p.Job().TaskGroups[0].Tasks[0].Env["DATABASE_URL"], "postgres://shop:marker@db.example.invalid")
	p.PlanNothing()

	p.Edit("workers = 1", "workers = 0")
	p.Plan().Does("delete", `nomad_job.shop["worker"]`).Has("0 to change")
	p.Write("shop/templates/more.nomad.tpl", `[[ if ne (var "database_url" .) "placeholder" ]]job "more" {}[[ end ]]`)
	p.Fail("plan").Has("the pack has other jobs").Lacks("marker")
}
