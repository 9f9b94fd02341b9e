# The ID is the name.
terraform import nomad_sentinel_policy.only_docker only-docker
