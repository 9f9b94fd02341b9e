resource "nomad_endpoint" "ready" {}

data "nomad_acl_tokens" "all" {
  depends_on = [nomad_endpoint.ready]
}

output "management_tokens" {
  value = [for token in data.nomad_acl_tokens.all.acl_tokens : token.name if token.type == "management"]
}
