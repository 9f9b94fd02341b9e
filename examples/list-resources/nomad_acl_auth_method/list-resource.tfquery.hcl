list "nomad_acl_auth_method" "all" {
  provider = nomad
  limit    = 1000
}
