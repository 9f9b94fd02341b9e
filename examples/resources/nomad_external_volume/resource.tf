resource "nomad_external_volume" "database" {
  volume_id    = "database"
  name         = "database"
  plugin_id    = "aws-ebs"
  capacity_min = "10GiB"

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
