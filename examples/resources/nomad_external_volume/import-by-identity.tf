import {
  to = nomad_external_volume.database
  identity = {
    volume_id = "database"
    namespace = "default"
  }
}
