list "nomad_node" "all" {
  provider = nomad
  limit    = 1000
}
