resource "nomad_acl_policy" "deploy" {
  name = "deploy"

  rules_hcl = <<-EOT
    namespace "${nomad_namespace.shop.name}" {
      capabilities = ["read-job", "submit-job"]
    }
  EOT
}

resource "nomad_acl_policy" "observe" {
  name = "observe"

  rules_hcl = <<-EOT
    namespace "${nomad_namespace.shop.name}" { policy = "read" }
    node { policy = "read" }
  EOT
}

resource "nomad_acl_role" "deployers" {
  name = "deployers"

  policy {
    name = nomad_acl_policy.deploy.name
  }

  policy {
    name = nomad_acl_policy.observe.name
  }
}

resource "nomad_acl_token" "dashboard" {
  name     = "dashboard"
  type     = "client"
  policies = [nomad_acl_policy.observe.name]
}

resource "nomad_acl_token" "on_call" {
  name           = "on call"
  type           = "client"
  expiration_ttl = "24h"

  role {
    id = nomad_acl_role.deployers.id
  }
}

# CI needs no token of its own: it logs in with auth_jwt.
resource "nomad_acl_auth_method" "ci" {
  name           = "ci"
  type           = "JWT"
  token_locality = "local"
  max_token_ttl  = "15m"

  config {
    jwt_validation_pub_keys = [var.ci_public_key]
    bound_audiences         = ["nomad"]
    claim_mappings          = { sub = "subject" }
  }

  depends_on = [nomad_acl_bootstrap.this]
}

resource "nomad_acl_binding_rule" "ci" {
  auth_method = nomad_acl_auth_method.ci.name
  selector    = "value.subject == \"ci\""
  bind_type   = "role"
  bind_name   = nomad_acl_role.deployers.name
}

output "dashboard_token" {
  value     = nomad_acl_token.dashboard.secret_id
  sensitive = true
}
