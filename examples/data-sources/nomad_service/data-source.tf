resource "nomad_endpoint" "ready" {}

data "nomad_service" "database" {
  service_name = "database"
  depends_on   = [nomad_endpoint.ready]
}

output "addresses" {
  value = [for r in data.nomad_service.database.registrations : "${r.address}:${r.port}"]
}
