resource "nomad_endpoint" "ready" {}

data "nomad_allocations" "failed" {
  filter     = "ClientStatus == \"failed\""
  depends_on = [nomad_endpoint.ready]
}

output "failed_jobs" {
  value = distinct(data.nomad_allocations.failed.allocations[*].job_id)
}
