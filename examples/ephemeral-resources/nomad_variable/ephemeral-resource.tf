resource "nomad_endpoint" "ready" {}

ephemeral "nomad_variable" "database" {
  path       = "shared/database"
  depends_on = [nomad_endpoint.ready]
}

resource "nomad_variable" "web" {
  path             = "nomad/jobs/web"
  items_wo         = jsonencode({ password = ephemeral.nomad_variable.database.items.password })
  items_wo_version = 1
}
