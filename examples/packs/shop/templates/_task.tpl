[[ define "task" -]]
task "main" {
      driver = "raw_exec"

      # This stands for the shop's program.
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }

      env {
        DATABASE_URL = [[ var "database_url" . | quote ]]
      }
    }
[[- end ]]
