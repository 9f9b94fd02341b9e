terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

# The address comes from NOMAD_ADDR. This resource used to be nomad_namespace.this.
resource "nomad_namespace" "shop" {
  name = "shop"
}

moved {
  from = nomad_namespace.this
  to   = nomad_namespace.shop
}
