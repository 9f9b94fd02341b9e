resource "nomad_acl_token" "next" {
  name   = "Management token"
  type   = "management"
  global = true
}

import {
  to = nomad_acl_token.first
  id = nomad_acl_bootstrap.this.accessor_id
}

resource "nomad_acl_token" "first" {
  name   = "Bootstrap Token"
  type   = "management"
  global = true
}

output "next_secret" {
  value     = nomad_acl_token.next.secret_id
  sensitive = true
}
