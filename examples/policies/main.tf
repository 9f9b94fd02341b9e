terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "release" {
  type    = string
  default = "1.5"
}

locals {
  vars    = { release = var.release }
  jobspec = provider::nomad::overlay_jobspec(file("${path.module}/api.nomad.hcl"), file("${path.module}/house-rules.nomad.hcl"))
}

locals {
  job   = provider::nomad::decode_jobspec(local.jobspec, local.vars)
  tasks = flatten([for group in local.job.group : values(group.task)])
}

resource "nomad_job" "api" {
  jobspec = local.jobspec

  hcl2 {
    vars = local.vars
  }

  lifecycle {
    precondition {
      condition     = length(local.job.problems) == 0
      error_message = join("\n", local.job.problems)
    }

    precondition {
      condition     = alltrue([for task in local.tasks : task.resources.memory <= 1024])
      error_message = "No task may have more than 1024 MB."
    }

    precondition {
      condition     = alltrue([for task in local.tasks : !endswith(task.config.image, ":latest") if task.driver == "docker"])
      error_message = "No image may be :latest."
    }

    precondition {
      condition     = !can(regex("\\]\\.(driver|config)", join("\n", local.job.unknowns)))
      error_message = "A task's driver and config have to be known, or the rule for images would miss them."
    }
  }
}
