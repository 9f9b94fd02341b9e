resource "nomad_variable" "settings" {
  path  = "nomad/jobs/web"
  items = { log_level = "info" }
}

variable "database_password" {
  type      = string
  ephemeral = true
}

# Write-only items need version 1.11 of Terraform or OpenTofu.
resource "nomad_variable" "database" {
  path             = "nomad/jobs/web/database"
  items_wo         = jsonencode({ password = var.database_password })
  items_wo_version = 1
}
