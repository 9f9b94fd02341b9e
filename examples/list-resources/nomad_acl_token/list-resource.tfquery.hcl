list "nomad_acl_token" "all" {
  provider = nomad
  limit    = 1000
}
