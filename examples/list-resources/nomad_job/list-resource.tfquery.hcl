list "nomad_job" "all" {
  provider = nomad
  limit    = 1000

  config {
    namespace = "*"
  }
}
