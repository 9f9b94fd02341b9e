list "nomad_acl_role" "all" {
  provider = nomad
  limit    = 1000
}
