resource "nomad_endpoint" "ready" {}

data "nomad_namespace" "default" {
  name       = "default"
  depends_on = [nomad_endpoint.ready]
}

output "meta" {
  value = data.nomad_namespace.default.meta
}
