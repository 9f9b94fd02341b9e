resource "nomad_endpoint" "ready" {}

data "nomad_dynamic_host_volume" "cache" {
  id         = "5e1c7a52-90b4-4d3f-8a66-2f0c9d7b41e8"
  depends_on = [nomad_endpoint.ready]
}

output "cache_node" {
  value = data.nomad_dynamic_host_volume.cache.node_id
}
