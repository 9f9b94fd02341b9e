import {
  to = nomad_node_pool.build
  identity = {
    name = "build"
  }
}
