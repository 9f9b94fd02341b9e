data "nomad_servers" "all" {}

output "a_server_may_be_replaced" {
  value = data.nomad_servers.all.failure_tolerance > 0
}
