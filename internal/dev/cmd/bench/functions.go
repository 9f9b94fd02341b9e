//go:build unix

package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

// serviceGroup has 43 lines, so a job of four has 174.
const serviceGroup = `  group "web%d" {
    count = 2
    network {
      port "http" { to = 8080 }
    }
    update {
      canary      = 1
      auto_revert = true
    }
    service {
      name     = "web"
      port     = "http"
      provider = "nomad"
      tags     = ["public", "rev-REV"]
      check {
        type     = "http"
        path     = "/health"
        interval = "10s"
        timeout  = "2s"
      }
    }
    task "server" {
      driver = "docker"
      config {
        image = "registry.invalid/web:1.2.3"
        ports = ["http"]
      }
      env {
        PORT = "${NOMAD_PORT_http}"
        MODE = upper("production")
      }
      template {
        destination = "local/web.conf"
        data        = <<-EOT
          listen {{ env "NOMAD_PORT_http" }};
        EOT
      }
      resources {
        cpu    = 200
        memory = 256
      }
    }
  }
`

// Each call has arguments of its own, since Terraform keeps the result of an equal one.
var functionCalls = []struct{ name, call string }{
	{"decode_jobspec", `provider::nomad::decode_jobspec(replace(file("job.nomad.hcl"), "REV", i)).problems`},
	{"overlay_jobspec", `provider::nomad::overlay_jobspec(replace(file("job.nomad.hcl"), "REV", i), file("overlay.nomad.hcl"))`},
	{"render_pack", `provider::nomad::render_pack("pack", { v0 = "rev-${i}" })`},
}

// functionInputs are a usual job and a large pack, each times the scale.
func functionInputs(scale int) map[string]string {
	var groups, variables, env strings.Builder
	for i := range 4 * scale {
		fmt.Fprintf(&groups, serviceGroup, i)
	}
	for i := range 300 * scale {
		fmt.Fprintf(&variables, "variable \"v%d\" {\n  type    = string\n  default = \"value\"\n}\n", i)
		fmt.Fprintf(&env, "V%[1]d = [[ var \"v%[1]d\" . | quote ]]\n", i)
	}
	return map[string]string{
		"job.nomad.hcl":                "job \"web\" {\n" + groups.String() + "}\n",
		"overlay.nomad.hcl":            "job \"*\" {\ngroup \"*\" {\ntask \"*\" {\nenv { LOG_FORMAT = \"json\" }\n}\n}\n}\n",
		"pack/metadata.hcl":            `pack { name = "web" }`,
		"pack/variables.hcl":           variables.String(),
		"pack/templates/web.nomad.tpl": "job \"web\" {\nmeta {\n" + env.String() + "}\n}\n",
	}
}

// measureFunctions makes a tenth of the calls at ten times the size, so equal times mean that the work grows with the input.
func measureFunctions(ctx context.Context, l *lab.Lab, calls int) error {
	fmt.Println("| Calls in a plan | Time | CPU time | The provider's part | With the other build: time, CPU time |\n|---|--:|--:|--:|--:|")
	for _, function := range functionCalls {
		for _, scale := range []int{1, 10} {
			count := max(calls/scale, 1)
			config := fmt.Sprintf(`output "calls" { value = length([for i in range(%d) : %s]) }`, count, function.call)
			fmt.Printf("| %d × %s, size %d ", count, function.name, scale)
			if err := l.Within(func(l *lab.Lab) error { return compareCalls(ctx, l, config, functionInputs(scale)) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func compareCalls(ctx context.Context, l *lab.Lab, config string, files map[string]string) error {
	var rigs []rig
	for _, b := range builds {
		r, err := b.newRig(ctx, l, devnomad.Options{}, config)
		if err != nil {
			return err
		}
		files["terraform.tfstate"] = ""
		for name, text := range files {
			if err := r.Write(name, text); err != nil {
				return err
			}
		}
		rigs = append(rigs, r)
	}
	plans := make([]samples, len(rigs))
	for range *runs {
		for i, r := range rigs {
			if err := r.measure(ctx, &plans[i], "plan"); err != nil {
				return err
			}
		}
	}
	ours, other := plans[0].median(), ""
	if len(plans) > 1 {
		other = fmt.Sprintf("%.2f s, %.2f s", plans[1].median().seconds, plans[1].median().cliCPUSeconds)
	}
	fmt.Printf("| %.2f s | %.2f s | %.2f s | %s |\n", ours.seconds, ours.cpuSeconds+ours.cliCPUSeconds, ours.cpuSeconds, other)
	return nil
}
