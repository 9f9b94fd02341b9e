terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

provider "nomad" {
  address = "http://127.0.0.1:4646" # may be unknown, or not answer, until apply
}

resource "nomad_job" "api" {
  preserve_counts = true # a deploy keeps the live count

  jobspec = <<-EOT
    job "api" {
      group "api" {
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
