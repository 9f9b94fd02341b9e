resource "nomad_endpoint" "ready" {}

data "nomad_deployments" "all" {
  depends_on = [nomad_endpoint.ready]
}

output "deploying" {
  value = [for d in data.nomad_deployments.all.deployments : d.JobID if d.Status == "running"]
}
