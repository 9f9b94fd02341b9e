resource "nomad_endpoint" "ready" {}

data "nomad_scaling_policies" "web" {
  job_id     = "web"
  depends_on = [nomad_endpoint.ready]
}

output "scaled_groups" {
  value = data.nomad_scaling_policies.web.policies[*].target.Group
}
