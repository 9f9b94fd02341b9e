import {
  to = nomad_quota_specification.web
  identity = {
    name = "web"
  }
}
