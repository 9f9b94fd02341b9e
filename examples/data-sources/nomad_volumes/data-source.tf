resource "nomad_endpoint" "ready" {}

data "nomad_volumes" "ebs" {
  plugin_id  = "aws-ebs"
  depends_on = [nomad_endpoint.ready]
}

output "disks" {
  value = { for v in data.nomad_volumes.ebs.volumes : v.id => v.external_id }
}
