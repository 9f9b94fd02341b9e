resource "nomad_endpoint" "ready" {}

data "nomad_node_pool" "default" {
  name       = "default"
  depends_on = [nomad_endpoint.ready]
}

output "meta" {
  value = data.nomad_node_pool.default.meta
}
