resource "nomad_endpoint" "ready" {}

resource "nomad_acl_token" "autoscaler" {
  type     = "client"
  policies = ["autoscaler"]
}

ephemeral "nomad_acl_token" "autoscaler" {
  accessor_id = nomad_acl_token.autoscaler.accessor_id
  depends_on  = [nomad_endpoint.ready]
}

resource "nomad_variable" "autoscaler" {
  path             = "nomad/jobs/autoscaler"
  items_wo         = jsonencode({ token = ephemeral.nomad_acl_token.autoscaler.secret_id })
  items_wo_version = 1

  lifecycle {
    replace_triggered_by = [nomad_acl_token.autoscaler.accessor_id]
  }
}
