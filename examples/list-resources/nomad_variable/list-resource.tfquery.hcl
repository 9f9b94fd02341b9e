list "nomad_variable" "all" {
  provider = nomad
  limit    = 1000

  config {
    namespace = "*"
  }
}
