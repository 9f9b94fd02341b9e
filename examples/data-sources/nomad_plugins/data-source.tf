resource "nomad_endpoint" "ready" {}

data "nomad_plugins" "all" {
  depends_on = [nomad_endpoint.ready]
}

output "plugins" {
  value = data.nomad_plugins.all.plugins[*].id
}
