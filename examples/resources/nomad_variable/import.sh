# The ID is PATH or PATH@NAMESPACE.
terraform import nomad_variable.settings nomad/jobs/web@default
