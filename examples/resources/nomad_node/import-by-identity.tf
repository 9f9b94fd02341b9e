import {
  to = nomad_node.worker
  identity = {
    id = "5e1c7a52-90b4-4d3f-8a66-2f0c9d7b41e8"
  }
}
