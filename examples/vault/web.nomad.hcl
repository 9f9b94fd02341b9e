job "web" {
  group "web" {
    count = 2

    update {
      min_healthy_time = "1s"
    }

    task "server" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }

      vault {
        role = "web"
      }

      template {
        data        = "{{ with secret \"apps/data/web/database\" }}PASSWORD={{ .Data.data.password | toJSON }}{{ end }}"
        destination = "secrets/database.env"
        env         = true
        change_mode = "noop"
      }
    }
  }
}
