import {
  to = nomad_scheduler_config.this
  identity = {
    id = "nomad-scheduler-configuration-global"
  }
}
