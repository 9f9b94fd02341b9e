resource "nomad_endpoint" "ready" {}

data "nomad_acl_policy" "anonymous" {
  name       = "anonymous"
  depends_on = [nomad_endpoint.ready]
}

output "open_to_anyone" {
  value = data.nomad_acl_policy.anonymous.id != null
}
