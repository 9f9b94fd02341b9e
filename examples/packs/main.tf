terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "database_password" {
  type      = string
  sensitive = true
}

# This stands for a database. Like its address, the output is unknown until apply.
resource "terraform_data" "database" {
  input = "db.example.invalid"
}

locals {
  pack     = "${path.module}/shop"
  settings = { workers = 1 }

  database_url = "postgres://shop:${var.database_password}@${terraform_data.database.output}"

  names = keys(provider::nomad::render_pack(local.pack, merge(local.settings, { database_url = "placeholder" })))
  jobs  = provider::nomad::render_pack(local.pack, merge(local.settings, { database_url = local.database_url }))
}

resource "nomad_job" "shop" {
  for_each = toset(local.names)
  jobspec  = local.jobs[each.key]

  lifecycle {
    precondition {
      condition     = keys(local.jobs) == local.names
      error_message = "With the real values, the pack has other jobs."
    }
  }
}
