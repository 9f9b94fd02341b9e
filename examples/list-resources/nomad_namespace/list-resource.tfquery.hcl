list "nomad_namespace" "all" {
  provider = nomad
  limit    = 1000
}
