import {
  to = nomad_csi_volume.database
  identity = {
    volume_id = "database"
    namespace = "default"
  }
}
