resource "nomad_volume" "database" {
  volume_id   = "database"
  name        = "database"
  plugin_id   = "aws-ebs"
  external_id = "vol-0a1b2c3d4e5f67890"

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
