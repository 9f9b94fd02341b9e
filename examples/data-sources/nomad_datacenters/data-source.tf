resource "nomad_endpoint" "ready" {}

data "nomad_datacenters" "europe" {
  prefix            = "eu-"
  ignore_down_nodes = true
  depends_on        = [nomad_endpoint.ready]
}

output "datacenters" {
  value = data.nomad_datacenters.europe.datacenters
}
