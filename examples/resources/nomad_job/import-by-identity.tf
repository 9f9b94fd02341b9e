import {
  to = nomad_job.web
  identity = {
    id        = "web"
    namespace = "default"
  }
}
