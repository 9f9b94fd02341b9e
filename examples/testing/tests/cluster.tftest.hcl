provider "nomad" {
  address           = "http://127.0.0.1:4646"
  failure_log_lines = 20
}

run "starts" {
  assert {
    condition     = length(data.nomad_service.api.registrations) == 1
    error_message = "The service must be registered."
  }
}

run "a_release_changes_nothing_else" {
  command = plan

  variables {
    release = "2"
  }

  assert {
    condition = nomad_job.api.changes == tolist([
      "group[api].task[server].env.RELEASE: changed",
      "group[api]: replaces allocations",
    ])
    error_message = "A release must change only RELEASE."
  }
}
