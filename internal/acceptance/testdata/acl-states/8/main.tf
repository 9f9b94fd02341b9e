resource "nomad_acl_bootstrap" "this" {
  secret_id = "0f6e3b0c-5c1d-4a52-9a53-7d1f1c2b8e44"
}

resource "nomad_acl_policy" "this" {
  name      = "nodes"
  rules_hcl = "node { policy = \"read\" }"
  job_acl { job_id = "web" }
}

resource "nomad_acl_role" "this" {
  name = "ops"
  policy { name = nomad_acl_policy.this.name }
}

resource "nomad_acl_token" "this" {
  name           = "ci"
  type           = "client"
  expiration_ttl = "60m"
  store_secret   = false
  role { id = nomad_acl_role.this.id }
}

resource "nomad_acl_auth_method" "this" {
  name           = "sso"
  type           = "OIDC"
  token_locality = "local"
  max_token_ttl  = "1h"
  config {
    oidc_discovery_url    = "https://idp.invalid"
    oidc_client_id        = "nomad"
    oidc_client_secret_wo = "not-a-secret"
  }
}

resource "nomad_acl_binding_rule" "this" {
  auth_method = nomad_acl_auth_method.this.name
  bind_type   = "role"
  bind_name   = nomad_acl_role.this.name
}
