resource "nomad_csi_volume" "database" {
  volume_id    = "database"
  name         = "database"
  plugin_id    = "aws-ebs"
  capacity_min = "10GiB"
  parameters   = { type = "gp3" }

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }

  mount_options {
    fs_type = "ext4"
  }
}
