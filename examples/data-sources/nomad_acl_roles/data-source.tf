resource "nomad_endpoint" "ready" {}

data "nomad_acl_roles" "all" {
  depends_on = [nomad_endpoint.ready]
}

output "role_ids" {
  value = { for role in data.nomad_acl_roles.all.acl_roles : role.name => role.id }
}
