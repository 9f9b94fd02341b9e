import {
  to = nomad_variable.settings
  identity = {
    path      = "nomad/jobs/web"
    namespace = "default"
  }
}
