job "web" {
  update {
    min_healthy_time = "1s"
  }

  group "web" {
    task "server" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }

      # The task starts only once its identity has read the variable.
      template {
        destination = "local/database.conf"
        data        = "password={{ with nomadVar \"shared/database\" }}{{ .password }}{{ end }}"
      }

      resources {
        cpu    = 20
        memory = 16
      }
    }
  }
}
