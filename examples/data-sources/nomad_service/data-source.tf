resource "nomad_endpoint" "ready" {}

data "nomad_service" "database" {
  service_name = "database"
  depends_on   = [nomad_endpoint.ready]
}

output "addresses" {
  value = [for r in data.nomad_service.database.registrations : "${r.address}:${r.port}"]
}

# Inside the check block, this would be read again at apply, and no plan would be empty.
data "nomad_service" "web" {
  service_name = "web"
  read_checks  = true
  depends_on   = [nomad_endpoint.ready]
}

# Each plan warns while the service is not healthy.
check "web_is_healthy" {
  assert {
    condition     = length(data.nomad_service.web.registrations) > 0
    error_message = "No instance of web runs."
  }

  assert {
    condition = alltrue([for r in data.nomad_service.web.registrations : r.status == "success"])
    error_message = format("Not healthy: %s.", join(", ", [
      for r in data.nomad_service.web.registrations : "${r.address}:${r.port} (${r.status})" if r.status != "success"
    ]))
  }
}
