list "nomad_csi_volume_registration" "all" {
  provider = nomad
  limit    = 1000

  config {
    namespace = "*"
  }
}
