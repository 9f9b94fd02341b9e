terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

# The address and the token come from NOMAD_ADDR and NOMAD_TOKEN. A saved plan would hold the value of a variable,
# and so hand the plan's token to the apply.
provider "nomad" {
  failure_log_lines = 20
}

variable "release" {
  type    = string
  default = "1"
}

variable "schema_version" {
  type    = string
  default = "1"
}

variable "stripe_url" {
  type      = string
  sensitive = true
}

resource "nomad_variable" "api" {
  namespace = "shop"
  path      = "nomad/jobs/api"
  items     = { stripe_url = var.stripe_url }
}

resource "nomad_dynamic_host_volume" "data" {
  namespace = "shop"
  name      = "shop-data"
  plugin_id = "mkdir"

  capability {
    access_mode     = "single-node-multi-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_job" "migrate" {
  namespace           = "shop"
  jobspec             = file("${path.module}/migrate.nomad.hcl")
  wait_for_completion = true
  shown_fields        = ["env.SCHEMA_VERSION"]

  hcl2 {
    vars = { schema_version = var.schema_version }
  }
}

resource "nomad_job" "api" {
  namespace    = "shop"
  jobspec      = file("${path.module}/api.nomad.hcl")
  detach       = false
  shown_fields = ["env.RELEASE"]
  depends_on   = [nomad_job.migrate, nomad_variable.api]

  hcl2 {
    vars = {
      release = var.release
      volume  = nomad_dynamic_host_volume.data.name
    }
  }
}
