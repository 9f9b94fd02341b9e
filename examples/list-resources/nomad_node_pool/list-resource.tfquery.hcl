list "nomad_node_pool" "all" {
  provider = nomad
  limit    = 1000
}
