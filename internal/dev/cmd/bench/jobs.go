//go:build unix

package main

import (
	"fmt"
	"strings"
)

// jobspecs are the same job in each form, with a verb for its name.
var jobspecs = map[string]string{
	"hcl":  hclJobspec,
	"json": jsonJobspec,
	"file": "hcl2 { allow_fs = true }" + strings.Replace(hclJobspec, `"listen = {{ env \"NOMAD_PORT_http\" }}"`, `file("`+sideFile+`")`, 1),
	"vars_wo": "hcl2 {\nvars_wo = { level = \"info\" }\nvars_wo_version = 1\n}" +
		strings.NewReplacer("<<-EOT", "<<-EOT\n    variable \"level\" {}", `"info"`, "var.level").Replace(hclJobspec),
}

const (
	sideFile     = "app.conf"
	sideFileText = `listen = {{ env "NOMAD_PORT_http" }}`
)

// jobsConfig is a resource block of like jobs. Only the first one takes var.rev, and each takes var.rev_of_all.
func jobsConfig(name, format string, jobs int) string {
	return fmt.Sprintf("resource \"nomad_job\" %q {\n  count = %d\n  preserve_counts = true\n%s\n}\n",
		name, jobs, fmt.Sprintf(jobspecs[format], name))
}

const revVariable = `
variable "rev" { default = 0 }
variable "rev_of_all" { default = 0 }
`

// Without clients a deployment never ends, so these have none.
const hclJobspec = `
  jobspec = <<-EOT
    job "%s-${count.index}" {
      meta { rev = "${count.index == 0 ? var.rev + var.rev_of_all : var.rev_of_all}" }
      update { max_parallel = 0 }

      group "web" {
        count = 2
        scaling {
          min = 1
          max = 20
        }
        network {
          port "http" { to = 8080 }
        }
        service {
          name     = "web-${count.index}"
          provider = "nomad"
          port     = "http"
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
            LOG_LEVEL = "info"
            SHARD     = "${count.index}"
          }
          template {
            destination = "local/app.conf"
            data        = "listen = {{ env \"NOMAD_PORT_http\" }}"
          }
          resources {
            cpu    = 200
            memory = 256
          }
        }
      }
    }
  EOT`

const jsonJobspec = `
  json = true
  jobspec = jsonencode({
    ID     = "%s-${count.index}"
    Meta   = { rev = "v${count.index == 0 ? var.rev + var.rev_of_all : var.rev_of_all}" }
    Update = { MaxParallel = 0 }
    TaskGroups = [{
      Name     = "web"
      Count    = 2
      Scaling  = { Min = 1, Max = 20 }
      Networks = [{ DynamicPorts = [{ Label = "http", To = 8080 }] }]
      Services = [{
        Name = "web-${count.index}", Provider = "nomad", PortLabel = "http"
        Checks = [{ Type = "http", Path = "/health", Interval = 10000000000, Timeout = 2000000000 }]
      }]
      Tasks = [{
        Name      = "server"
        Driver    = "docker"
        Config    = { image = "registry.invalid/web:1.2.3", ports = ["http"] }
        Env       = { LOG_LEVEL = "info", SHARD = tostring(count.index) }
        Templates = [{ DestPath = "local/app.conf", EmbeddedTmpl = "listen = {{ env \"NOMAD_PORT_http\" }}" }]
        Resources = { CPU = 200, MemoryMB = 256 }
      }]
    }]
  })`
