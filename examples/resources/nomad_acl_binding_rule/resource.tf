resource "nomad_acl_auth_method" "ci" {
  name           = "ci"
  type           = "JWT"
  token_locality = "local"
  max_token_ttl  = "15m"

  config {
    jwks_url        = "https://ci.example.invalid/keys"
    bound_audiences = ["nomad"]
    claim_mappings  = { project = "project", ref = "branch" }
  }
}

resource "nomad_acl_binding_rule" "main_branch" {
  auth_method = nomad_acl_auth_method.ci.name
  selector    = "value.branch == \"main\""
  bind_type   = "role"
  bind_name   = "deploy-$${value.project}"
}
