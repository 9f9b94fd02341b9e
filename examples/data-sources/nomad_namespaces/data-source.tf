resource "nomad_endpoint" "ready" {}

data "nomad_namespaces" "all" {
  depends_on = [nomad_endpoint.ready]
}

output "namespaces" {
  value = sort(data.nomad_namespaces.all.namespaces)
}
