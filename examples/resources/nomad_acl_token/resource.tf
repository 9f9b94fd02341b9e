resource "nomad_acl_policy" "deploy" {
  name      = "deploy"
  rules_hcl = "namespace \"default\" { capabilities = [\"read-job\", \"submit-job\"] }"
}

resource "nomad_acl_token" "deploy" {
  name           = "deploy"
  type           = "client"
  policies       = [nomad_acl_policy.deploy.name]
  expiration_ttl = "12h"
  store_secret   = false # the ephemeral nomad_acl_token gives it
}
