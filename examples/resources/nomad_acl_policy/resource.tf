resource "nomad_acl_policy" "web" {
  name        = "web"
  description = "Lets the job web read the shop's variables"

  rules_hcl = <<-EOT
    namespace "default" {
      variables {
        path "shop/*" { capabilities = ["read"] }
      }
    }
  EOT

  job_acl {
    job_id = "web"
  }
}
