variable "bootstrap_token" {
  description = "A random UUID."
  type        = string
  sensitive   = true
}

provider "nomad" {
  # The address comes from NOMAD_ADDR.
  secret_id = var.bootstrap_token
}

resource "nomad_acl_bootstrap" "this" {
  secret_id = var.bootstrap_token
}

resource "nomad_namespace" "shop" {
  name       = "shop"
  depends_on = [nomad_acl_bootstrap.this]
}
