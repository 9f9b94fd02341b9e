resource "nomad_endpoint" "ready" {}

# Read at plan if Nomad answers, and at apply if it does not.
data "nomad_job_count" "workers" {
  job_id     = "workers"
  min_count  = 2
  depends_on = [nomad_endpoint.ready]
}

output "workers" {
  value = data.nomad_job_count.workers.value
}
