resource "nomad_namespace" "payments" {
  name        = "payments"
  description = "Jobs of the payments team"

  capabilities {
    disabled_task_drivers = ["raw_exec"]
  }
}
