import {
  to = nomad_volume.database
  identity = {
    volume_id = "database"
    namespace = "default"
  }
}
