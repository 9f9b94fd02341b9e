job "backup" {
  type = "batch"

  periodic {
    crons = ["0 3 * * 0"]
  }

  group "backup" {
    task "backup" {
      driver = "raw_exec"

      config {
        command = "/bin/echo"
        args    = ["backing up"]
      }

      resources {
        cpu    = 10
        memory = 16
      }
    }
  }
}
