resource "nomad_sentinel_policy" "only_docker" {
  name              = "only-docker"
  scope             = "submit-job"
  enforcement_level = "soft-mandatory"

  policy = <<-EOT
    main = rule {
      all job.task_groups as group { all group.tasks as task { task.driver is "docker" } }
    }
  EOT
}
