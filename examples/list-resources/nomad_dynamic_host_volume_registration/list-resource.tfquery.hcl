list "nomad_dynamic_host_volume_registration" "all" {
  provider = nomad
  limit    = 1000

  config {
    namespace = "*"
  }
}
