resource "nomad_endpoint" "ready" {}

data "nomad_job" "workers" {
  job_id     = "workers"
  depends_on = [nomad_endpoint.ready]
}

output "workers_version" {
  value = data.nomad_job.workers.version
}
