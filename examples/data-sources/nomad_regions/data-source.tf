resource "nomad_endpoint" "ready" {}

data "nomad_regions" "all" {
  depends_on = [nomad_endpoint.ready]
}

output "regions" {
  value = data.nomad_regions.all.regions
}
