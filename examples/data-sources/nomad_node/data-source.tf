resource "nomad_endpoint" "ready" {}

data "nomad_node" "storage" {
  node_id    = "8d2b6f04-3c1e-4a7b-9f55-6e0a1c4d7b92"
  depends_on = [nomad_endpoint.ready]
}

output "host_volumes" {
  value = data.nomad_node.storage.host_volumes[*].name
}
