resource "nomad_endpoint" "ready" {
  min_nodes = 1

  timeouts {
    create = "15m"
  }
}
