list "nomad_acl_policy" "all" {
  provider = nomad
  limit    = 1000
}
