terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "nomad_address" {
  description = "Where the cluster will be. Its agents have acl { enabled = true }."
  type        = string
}

variable "bootstrap_token" {
  description = "A random UUID, which becomes the first management token."
  type        = string
  sensitive   = true
}

variable "ci_public_key" {
  description = "The key that signs the CI system's JWTs, in PEM form."
  type        = string
}

variable "database_password" {
  type      = string
  sensitive = true
}

# This stands for the resources that build the cluster. Like a real load
# balancer's name, its output is unknown until apply.
resource "terraform_data" "cluster" {
  input = var.nomad_address
}

provider "nomad" {
  address   = terraform_data.cluster.output
  secret_id = var.bootstrap_token
}

# All else depends on this, directly or through another resource.
resource "nomad_acl_bootstrap" "this" {
  secret_id = var.bootstrap_token
}

resource "nomad_endpoint" "ready" {
  min_nodes  = 1
  depends_on = [nomad_acl_bootstrap.this]
}

resource "nomad_namespace" "shop" {
  name       = "shop"
  depends_on = [nomad_acl_bootstrap.this]
}
