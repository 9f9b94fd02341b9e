# The ID is JOB or JOB@NAMESPACE.
terraform import nomad_job.web web@default
