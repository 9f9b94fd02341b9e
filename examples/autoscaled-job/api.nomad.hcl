variable "release" {
  type    = string
  default = "1"
}

job "api" {
  group "api" {
    count = 1

    scaling {
      min = 1
      max = 10
    }

    update {
      max_parallel     = 5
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
