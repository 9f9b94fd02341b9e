job "restore" {
  type = "batch"

  parameterized {
    meta_required = ["snapshot"]
  }

  group "restore" {
    task "restore" {
      driver = "raw_exec"

      config {
        command = "/bin/echo"
        args    = ["restoring", "${NOMAD_META_snapshot}"]
      }

      resources {
        cpu    = 10
        memory = 16
      }
    }
  }
}
