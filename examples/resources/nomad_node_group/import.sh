terraform import nomad_node_group.workers 'Meta.generation == "blue"'
