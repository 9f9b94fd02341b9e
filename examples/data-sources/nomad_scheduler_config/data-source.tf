resource "nomad_endpoint" "ready" {}

data "nomad_scheduler_config" "current" {
  depends_on = [nomad_endpoint.ready]
}

output "algorithm" {
  value = data.nomad_scheduler_config.current.scheduler_algorithm
}
