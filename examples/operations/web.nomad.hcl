variable "release" {
  type = string
}

job "web" {
  group "server" {
    count = 1

    update {
      canary           = 1
      min_healthy_time = "1s"
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }

      env {
        RELEASE = var.release
      }

      resources {
        cpu    = 10
        memory = 16
      }
    }
  }
}
