list "nomad_dynamic_host_volume" "all" {
  provider = nomad
  limit    = 1000

  config {
    namespace = "*"
  }
}
