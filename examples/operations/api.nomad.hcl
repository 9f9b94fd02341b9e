job "api" {
  group "server" {
    count = 2

    update {
      max_parallel     = 1
      min_healthy_time = "1s"
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }

      template {
        destination = "secrets/password"
        data        = "{{ with nomadVar \"nomad/jobs/api\" }}{{ .database_password }}{{ end }}"
        # Nomad would otherwise restart every task within a few seconds of a change.
        change_mode = "noop"
      }

      resources {
        cpu    = 10
        memory = 16
      }
    }
  }
}
