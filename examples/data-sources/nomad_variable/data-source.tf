resource "nomad_endpoint" "ready" {}

data "nomad_variable" "database" {
  path       = "shared/database"
  depends_on = [nomad_endpoint.ready]
}
