resource "nomad_endpoint" "ready" {}

data "nomad_node_pools" "production" {
  filter     = "Meta.stage == \"production\""
  depends_on = [nomad_endpoint.ready]
}

output "pools" {
  value = data.nomad_node_pools.production.node_pools[*].name
}
