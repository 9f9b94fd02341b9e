# The ID is the name.
terraform import nomad_quota_specification.web web
