resource "nomad_endpoint" "ready" {}

data "nomad_nodes" "ready" {
  filter     = "Status == \"ready\""
  depends_on = [nomad_endpoint.ready]
}

output "addresses" {
  value = { for node in data.nomad_nodes.ready.nodes : node.name => node.address }
}
