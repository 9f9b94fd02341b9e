provider "nomad" {
  address = "http://nomad.invalid"
}

run "goes_to_the_given_datacenters" {
  command = plan

  variables {
    datacenters = ["east", "west"]
  }

  assert {
    condition     = nomad_job.api.datacenters == toset(["east", "west"])
    error_message = "The job must run in each datacenter."
  }

  assert {
    condition     = nomad_job.api.task_groups[0].update_strategy[0].auto_revert
    error_message = "A failed rollout must be reverted."
  }

  assert {
    condition     = length(local.job.problems) == 0
    error_message = join("\n", local.job.problems)
  }
}
