job [[ meta "pack.name" . | quote ]] {
  type = "batch"

  task "greet" {
    driver = "raw_exec"

    config {
      command = "/bin/echo"
      args    = [ [[- var "greeting" . | quote -]] ]
    }
  }
}
