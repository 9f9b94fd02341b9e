list "nomad_csi_volume" "all" {
  provider = nomad
  limit    = 1000

  config {
    namespace = "*"
  }
}
