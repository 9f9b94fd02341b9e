terraform import nomad_node.worker worker-1
