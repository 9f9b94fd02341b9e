resource "nomad_dynamic_host_volume_registration" "media" {
  name      = "media"
  node_id   = "8d2b6f04-3c1e-4a7b-9f55-6e0a1c4d7b92"
  host_path = "/srv/media"

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
