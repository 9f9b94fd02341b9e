# A module needs no provider block, but it has to name the source.
# Otherwise "nomad" means hashicorp/nomad here.
terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

resource "nomad_endpoint" "ready" {
  min_nodes = 1
}

resource "nomad_job" "worker" {
  preserve_counts = true
  detach          = false
  depends_on      = [nomad_endpoint.ready]

  jobspec = <<-EOT
    job "worker" {
      group "worker" {
        update { min_healthy_time = "1s" }

        task "worker" {
          driver = "raw_exec"
          config {
            command = "/bin/sleep"
            args    = ["3600"]
          }
        }
      }
    }
  EOT
}
