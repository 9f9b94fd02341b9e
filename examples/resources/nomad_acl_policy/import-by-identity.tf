import {
  to = nomad_acl_policy.web
  identity = {
    name = "web"
  }
}
