locals {
  jobspec = <<-EOT
    variable "release" {}

    job "api" {
      group "api" {
        task "server" {
          driver = "docker"
          config {
            image = "api:$${var.release}"
          }
        }
      }
    }
  EOT

  api = provider::nomad::decode_jobspec(local.jobspec, { release = "1.5" })
}

# "api:1.5"
output "image" {
  value = local.api.group["api"].task["server"].config.image
}
