terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

provider "nomad" {
  address = "http://127.0.0.1:4646" # may be unknown, or not answer, until apply
}

resource "nomad_job" "api" {
  jobspec = <<-EOT
    job "api" {
      group "api" {
        # The autoscaler owns the count, so a deploy keeps the live one.
        scaling {
          min = 1
          max = 20
        }

        task "server" {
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
