resource "nomad_scheduler_config" "this" {
  scheduler_algorithm             = "spread"
  memory_oversubscription_enabled = true
  preemption_config               = { system_scheduler_enabled = true }
}
