resource "nomad_variable" "database" {
  namespace = nomad_namespace.shop.name
  path      = "shared/database"
  items     = { password = var.database_password }
}

# Without this, a job's identity may read only what is under nomad/jobs.
resource "nomad_acl_policy" "web" {
  name = "web"

  rules_hcl = <<-EOT
    namespace "${nomad_namespace.shop.name}" {
      variables {
        path "${nomad_variable.database.path}" { capabilities = ["read"] }
      }
    }
  EOT

  job_acl {
    namespace = nomad_namespace.shop.name
    job_id    = "web"
  }
}

resource "nomad_job" "web" {
  namespace  = nomad_namespace.shop.name
  jobspec    = file("${path.module}/web.nomad.hcl")
  detach     = false
  depends_on = [nomad_acl_policy.web, nomad_endpoint.ready]
}
