resource "nomad_quota_specification" "web" {
  name        = "web"
  description = "What the web team may use"

  limits {
    region = "global"

    region_limit {
      cpu       = 24000
      memory_mb = 32768

      storage {
        host_volumes_mb = 100000
      }
    }
  }
}
