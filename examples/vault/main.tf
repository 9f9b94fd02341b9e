terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
    vault = { source = "hashicorp/vault", version = "~> 5.0" }
  }
}

variable "nomad_address" {
  description = "Where Terraform and Vault reach Nomad, whose agents have what is in agent.hcl."
  type        = string
}

variable "database_password" {
  type      = string
  ephemeral = true
}

variable "password_version" {
  description = "Raise this with each new password."
  type        = number
}

provider "nomad" {
  address = var.nomad_address
}

# This reads VAULT_ADDR and VAULT_TOKEN.
provider "vault" {}

resource "nomad_endpoint" "ready" {}

resource "vault_mount" "apps" {
  path    = "apps"
  type    = "kv"
  options = { version = "2" }
}

resource "vault_jwt_auth_backend" "nomad" {
  path       = "jwt-nomad" # where Nomad logs in by default
  jwks_url   = "${var.nomad_address}/.well-known/jwks.json"
  depends_on = [nomad_endpoint.ready] # Vault fetches the keys at once
}

resource "vault_policy" "web" {
  name   = "web"
  policy = "path \"${vault_mount.apps.path}/data/web/*\" { capabilities = [\"read\"] }"
}

resource "vault_jwt_auth_backend_role" "web" {
  backend         = vault_jwt_auth_backend.nomad.path
  role_name       = "web"
  role_type       = "jwt"
  bound_audiences = ["vault.io"]
  bound_claims    = { nomad_namespace = "default", nomad_job_id = "web" }
  user_claim      = "nomad_job_id"
  token_policies  = [vault_policy.web.name]
  token_period    = 1800
}

resource "vault_kv_secret_v2" "database" {
  mount                = vault_mount.apps.path
  name                 = "web/database"
  data_json_wo         = jsonencode({ password = var.database_password })
  data_json_wo_version = var.password_version
}

resource "nomad_job" "web" {
  jobspec          = file("${path.module}/web.nomad.hcl")
  detach           = false
  restart_triggers = { password = vault_kv_secret_v2.database.data_json_wo_version }
  depends_on       = [vault_jwt_auth_backend_role.web]
}
