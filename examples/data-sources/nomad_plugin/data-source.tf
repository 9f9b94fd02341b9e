resource "nomad_endpoint" "ready" {}

data "nomad_plugin" "ebs" {
  plugin_id        = "aws-ebs"
  wait_for_healthy = true
  depends_on       = [nomad_endpoint.ready]
}

output "version" {
  value = data.nomad_plugin.ebs.plugin_provider_version
}
