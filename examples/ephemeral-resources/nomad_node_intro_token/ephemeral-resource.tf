resource "nomad_endpoint" "ready" {}

ephemeral "nomad_node_intro_token" "build" {
  node_pool  = "build"
  ttl        = "15m"
  depends_on = [nomad_endpoint.ready]
}

# This stands for the resource that starts a client.
resource "terraform_data" "client" {
  provisioner "local-exec" {
    command     = "test -n \"$NOMAD_CLIENT_INTRO_TOKEN\""
    environment = { NOMAD_CLIENT_INTRO_TOKEN = ephemeral.nomad_node_intro_token.build.jwt }
  }
}
