terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "nomad_address" {
  type = string
}

provider "nomad" {
  address = var.nomad_address
}

resource "nomad_job" "api" {
  jobspec         = file("${path.module}/api.nomad.hcl")
  preserve_fields = ["task[server].config.image"]
}

resource "nomad_job" "worker" {
  jobspec = file("${path.module}/worker.nomad.hcl")

  lifecycle {
    ignore_changes = [jobspec]
  }
}
