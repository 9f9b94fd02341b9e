package acctest

import "strings"

const (
	// PlainJob is a service of one task.
	PlainJob = `
		resource "nomad_job" "this" {
		  jobspec = <<-EOT
		    job "${var.id}" {
		      meta { rev = "1" }
		      group "g" {
		        count = 1
		        ${local.no_deployment}
		        ${local.task}
		      }
		    }
		  EOT
		}`

	// ManyJobs are enough for a refresh to use the job list.
	ManyJobs = `
		resource "nomad_job" "many" {
		  count   = 40
		  jobspec = <<-EOT
		    job "${var.id}-${count.index}" {
		      group "g" {
		        count = 0
		        ${local.task}
		      }
		    }
		  EOT
		}`

	// OutsideTask is for the group of a job that Terraform does not manage.
	OutsideTask = `
		update { max_parallel = 0 }
		task "t" {
		  driver = "raw_exec"
		  config { command = "/bin/true" }
		}`
)

// ScaledJob is a service whose count an autoscaler owns.
const ScaledJob = `
	resource "nomad_job" "this" {
	  preserve_counts = true
	  jobspec = <<-EOT
	    job "${var.id}" {
	      meta { rev = "1" }
	      group "g" {
	        count = 2
	        scaling {
	          min = 0
	          max = 10
	        }
	        ${local.no_deployment}
	        ${local.task}
	      }
	      # more groups
	    }
	  EOT
	}`

// WatchedJob is a service whose rollout an apply waits for.
const WatchedJob = `
	resource "nomad_job" "this" {
	  detach = false
	  timeouts {
	    create = "1m"
	    update = "1m"
	  }
	  jobspec = <<-EOT
	    job "${var.id}" {
	      meta { rev = "1" }
	      group "web" {
	        count = 1
	        update {
	          max_parallel     = 1
	          min_healthy_time = "1s"
	          # Without this, Nomad goes on replacing a failed allocation for ten minutes.
	          progress_deadline = "0s"
	        }
	        restart {
	          attempts = 0
	          mode     = "fail"
	        }
	        task "server" {
	          driver = "raw_exec"
	          config {
	            command = "/bin/sh"
	            args    = ["-c", "exec sleep 3600"]
	          }
	          resources {
	            cpu    = 1
	            memory = 10
	          }
	        }
	      }
	    }
	  EOT
	}`

// FragileJob is a WatchedJob that prints a secret and crashes while the project's folder has a file named "broken".
// A busy agent can take more than a second to notice a crash, and would have called the allocation healthy by then.
var FragileJob = strings.NewReplacer(
	`min_healthy_time = "1s"`, `min_healthy_time = "4s"`,
	"exec sleep", "if [ -e ${abspath(path.root)}/broken ]; then printf OUT%s PUT >&2; exit 3; fi; exec sleep",
).Replace(WatchedJob)

// WithArguments adds lines to nomad_job.this.
func (p *Project) WithArguments(lines string) {
	p.T.Helper()
	p.Edit(`resource "nomad_job" "this" {`, `resource "nomad_job" "this" {`+"\n"+lines)
}
