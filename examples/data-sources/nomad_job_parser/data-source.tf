resource "nomad_endpoint" "ready" {}

data "nomad_job_parser" "web" {
  variables = "replicas = 3"

  hcl = <<-EOT
    variable "replicas" { type = number }

    job "web" {
      group "web" { count = var.replicas }
    }
  EOT

  depends_on = [nomad_endpoint.ready]
}

output "count" {
  value = jsondecode(data.nomad_job_parser.web.json).TaskGroups[0].Count
}
