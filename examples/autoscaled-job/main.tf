terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "nomad_address" {
  type = string
}

variable "release" {
  type    = string
  default = "1"
}

provider "nomad" {
  address = var.nomad_address
}

resource "nomad_job" "api" {
  jobspec = file("${path.module}/api.nomad.hcl")
  detach  = false # wait until the job is healthy

  hcl2 {
    vars = { release = var.release }
  }
}

# Only needed where the configuration uses the number itself.
resource "nomad_endpoint" "ready" {}

data "nomad_job_count" "api" {
  job_id     = "api"
  min_count  = 1
  depends_on = [nomad_endpoint.ready]
}

output "count_before_this_apply" {
  value = data.nomad_job_count.api.value
}
