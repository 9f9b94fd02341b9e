list "nomad_acl_binding_rule" "all" {
  provider = nomad
  limit    = 1000
}
