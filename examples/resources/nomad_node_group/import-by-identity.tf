import {
  to = nomad_node_group.workers
  identity = {
    filter = "Meta.generation == \"blue\""
  }
}
