terraform {
  required_version = ">= 1.14"

  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

# The address and the token come from NOMAD_ADDR and NOMAD_TOKEN.
provider "nomad" {}

variable "database_password" {
  type      = string
  sensitive = true
}

variable "release" {
  type    = string
  default = "1"
}

variable "snapshot" {
  type    = string
  default = "latest"
}

resource "nomad_variable" "api" {
  path  = "nomad/jobs/api"
  items = { database_password = var.database_password }
}

resource "nomad_job" "api" {
  jobspec    = file("${path.module}/api.nomad.hcl")
  detach     = false
  depends_on = [nomad_variable.api]

  restart_triggers = {
    password = sha256(var.database_password)
  }
}

resource "nomad_job" "backup" {
  jobspec = file("${path.module}/backup.nomad.hcl")
}

resource "nomad_job" "restore" {
  jobspec = file("${path.module}/restore.nomad.hcl")
}

action "nomad_job_run_periodic" "backup" {
  config {
    job_id = nomad_job.backup.id
  }
}

action "nomad_job_dispatch" "restore" {
  config {
    job_id  = nomad_job.restore.id
    meta    = { snapshot = var.snapshot }
    timeout = "1h"
  }
}

resource "nomad_job" "web" {
  jobspec = file("${path.module}/web.nomad.hcl")

  hcl2 {
    vars = { release = var.release }
  }

  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.nomad_job_wait.web]
    }

    action_trigger {
      events  = [after_update]
      actions = [action.nomad_job_promote.web]
    }
  }
}

action "nomad_job_wait" "web" {
  config {
    job_id = "web"
  }
}

action "nomad_job_promote" "web" {
  config {
    job_id = "web"
  }
}
