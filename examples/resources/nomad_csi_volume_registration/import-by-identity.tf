import {
  to = nomad_csi_volume_registration.database
  identity = {
    volume_id = "database"
    namespace = "default"
  }
}
