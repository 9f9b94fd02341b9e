variable "schema_version" {
  type = string
}

job "migrate" {
  type = "batch"

  group "migrate" {
    task "migrate" {
      driver = "raw_exec"

      # This stands for the migration tool.
      config {
        command = "/bin/sh"
        args    = ["-c", "echo migrated to $SCHEMA_VERSION"]
      }

      env {
        SCHEMA_VERSION = var.schema_version
      }

      resources {
        cpu    = 20
        memory = 32
      }
    }
  }
}
