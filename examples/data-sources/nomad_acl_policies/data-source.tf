resource "nomad_endpoint" "ready" {}

data "nomad_acl_policies" "teams" {
  prefix     = "team-"
  depends_on = [nomad_endpoint.ready]
}

output "team_policies" {
  value = data.nomad_acl_policies.teams.policies[*].name
}
