terraform import nomad_node_pool.build build
