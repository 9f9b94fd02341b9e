import {
  to = nomad_acl_auth_method.sso
  identity = {
    name = "sso"
  }
}
