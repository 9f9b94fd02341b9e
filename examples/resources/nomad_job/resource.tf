# A service whose rollout apply waits for.
resource "nomad_job" "web" {
  jobspec    = file("${path.module}/web.nomad.hcl")
  detach     = false
  depends_on = [nomad_job.migrate]

  hcl2 {
    vars = { datacenters = jsonencode(["dc1"]) }
  }
}

# A migration that has to succeed first, and runs once for each version of it.
resource "nomad_job" "migrate" {
  wait_for_completion = true

  jobspec = <<-EOT
    job "migrate" {
      type = "batch"

      group "migrate" {
        task "migrate" {
          driver = "raw_exec"
          config {
            command = "/bin/echo"
            args    = ["schema 42"]
          }
        }
      }
    }
  EOT
}
