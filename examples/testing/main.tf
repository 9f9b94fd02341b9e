terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "release" {
  type    = string
  default = "1"
}

variable "datacenters" {
  type    = list(string)
  default = ["*"]
}

resource "nomad_job" "api" {
  jobspec = file("${path.module}/api.nomad.hcl")
  detach  = false

  hcl2 {
    vars = {
      release     = var.release
      datacenters = jsonencode(var.datacenters)
    }
  }
}

# This is for the tests.
locals {
  job = provider::nomad::decode_jobspec(nomad_job.api.jobspec, nomad_job.api.hcl2[0].vars)
}

data "nomad_service" "api" {
  service_name = "api"
  depends_on   = [nomad_job.api]
}
