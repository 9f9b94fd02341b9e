locals {
  jobspec = <<-EOT
    job "api" {
      group "api" {
        count = 2
      }
    }
  EOT

  house_rules = <<-EOT
    job "*" {
      meta {
        team = "shop"
      }

      group "*" {
        shutdown_delay = "5s"
      }
    }
  EOT
}

output "jobspec" {
  value = provider::nomad::overlay_jobspec(local.jobspec, local.house_rules)
}
