variable "client_secret" {
  type      = string
  ephemeral = true
}

resource "nomad_acl_auth_method" "sso" {
  name           = "sso"
  type           = "OIDC"
  token_locality = "global"
  max_token_ttl  = "8h"
  default        = true

  config {
    oidc_discovery_url    = "https://login.example.invalid"
    oidc_client_id        = "nomad"
    oidc_client_secret_wo = var.client_secret
    bound_audiences       = ["nomad"]
    allowed_redirect_uris = ["https://nomad.example.com/ui/settings/tokens"]
    list_claim_mappings   = { groups = "teams" }
  }
}
