resource "nomad_endpoint" "ready" {}

resource "nomad_namespace" "this" {
  name = "team"
}

resource "nomad_node_pool" "this" {
  name = "pool"
}

resource "nomad_scheduler_config" "this" {
  scheduler_algorithm = "spread"
}

resource "nomad_variable" "this" {
  path  = "app/config"
  items = { word = "one" }
}

resource "nomad_job" "this" {
  show_values      = true
  restart_triggers = { rotation = "2" }
  preserve_fields  = ["meta.image"]
  hcl2 {
    allow_fs = true
    vars     = { rev = "1" }
  }
  jobspec = <<-EOT
    variable "rev" {}
    job "kept" {
      meta {
        rev   = var.rev
        image = "first"
        # The state was written after a restart. This gives a new cluster the job as that left it.
        terraform_rollout_attempt = "2"
      }
      update { max_parallel = 0 }
      group "g" {
        scaling { max = 9 }
        volume "data" {
          type   = "host"
          source = "disk"
        }
        task "t" {
          driver = "raw_exec"
          config { command = file("command") }
        }
      }
    }
  EOT
}

resource "nomad_variable" "secret" {
  path     = "app/secret"
  items_wo = jsonencode({ word = "two" })
}

resource "nomad_job" "migrate" {
  jobspec = <<-EOT
    job "migrate" {
      type = "batch"
      group "g" {
        task "t" {
          driver = "raw_exec"
          config { command = "/bin/true" }
        }
      }
    }
  EOT
}

# The state was refreshed after an outside edit of this job, and of the image above.
resource "nomad_job" "shared" {
  lifecycle { ignore_changes = [jobspec] }
  jobspec = <<-EOT
    job "shared" {
      group "g" {
        count = 0
        task "t" { driver = "raw_exec" }
      }
    }
  EOT
}
