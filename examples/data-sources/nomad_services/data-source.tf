resource "nomad_endpoint" "ready" {}

data "nomad_services" "all" {
  namespace  = "*"
  depends_on = [nomad_endpoint.ready]
}

output "public" {
  value = [for s in data.nomad_services.all.services : s.name if contains(s.tags, "public")]
}
