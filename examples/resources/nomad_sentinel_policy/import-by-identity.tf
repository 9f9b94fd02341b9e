import {
  to = nomad_sentinel_policy.only_docker
  identity = {
    name = "only-docker"
  }
}
