resource "nomad_endpoint" "ready" {}

data "nomad_jwks" "workloads" {
  depends_on = [nomad_endpoint.ready]
}

output "workload_keys" {
  value = data.nomad_jwks.workloads.pem_keys
}
