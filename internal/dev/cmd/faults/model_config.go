package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A modelJob is a nomad_job in the model's configuration. One with several IDs has count.
type modelJob struct {
	name       string
	ids        []string
	rev, count int

	listed, batch, preserve, scaling, purge, createFirst bool
	// waits makes the rollout fail, since the job's datacenter has no clients.
	waits bool
}

// A modelConfig is the configuration as the random edits have left it.
type modelConfig struct {
	jobs   []*modelJob
	things []modelThing
	// moves are the addresses of the moved blocks.
	moves [][2]string
	// endpoint counts the changes upstream of the provider, each of which makes its address unknown for one plan.
	endpoint        int
	replaceOnRename bool
	// retired are IDs that were configured once.
	retired []string
	serial  int
	random  *rand.Rand
}

func (c *modelConfig) clone() modelConfig {
	copied := *c
	copied.jobs, copied.things, copied.moves, copied.retired = nil, slices.Clone(c.things), slices.Clone(c.moves), slices.Clone(c.retired)
	for _, j := range c.jobs {
		job := *j
		job.ids = slices.Clone(j.ids)
		copied.jobs = append(copied.jobs, &job)
	}
	return copied
}

func (c *modelConfig) chance(oneIn int) bool { return c.random.IntN(oneIn) == 0 }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (c *modelConfig) fresh(prefix string) string {
	c.serial++
	return fmt.Sprintf("%s%d", prefix, c.serial)
}

// freeID sometimes gives one that an earlier resource may have left behind.
func (c *modelConfig) freeID() string {
	if len(c.retired) == 0 || c.chance(2) {
		return c.fresh("job")
	}
	id := c.retired[len(c.retired)-1]
	c.retired = c.retired[:len(c.retired)-1]
	return id
}

func (c *modelConfig) add(listed bool) {
	j := &modelJob{
		name: c.fresh("r"), ids: []string{c.freeID()}, count: 1 + c.random.IntN(3), listed: listed,
		preserve: listed || !c.chance(3), scaling: !c.chance(4), purge: c.chance(3), createFirst: !listed && c.chance(2),
	}
	if listed {
		j.ids = append(j.ids, c.freeID(), c.freeID())
	}
	c.jobs = append(c.jobs, j)
}

func (c *modelConfig) holder(id string) *modelJob {
	if at := slices.IndexFunc(c.jobs, func(j *modelJob) bool { return slices.Contains(j.ids, id) }); at >= 0 {
		return c.jobs[at]
	}
	return nil
}

func (c *modelConfig) ids() (all []string) {
	for _, j := range c.jobs {
		all = append(all, j.ids...)
	}
	return all
}

// addresses gives the resource of each name in Nomad.
func (c *modelConfig) addresses() map[string]string {
	all := map[string]string{jobOfCI: "nomad_job." + jobOfCI}
	for _, j := range c.jobs {
		for i, id := range j.ids {
			all[id] = "nomad_job." + j.name
			if j.listed {
				all[id] += fmt.Sprintf("[%d]", i)
			}
		}
	}
	for _, t := range c.things {
		all[t.id] = t.address()
	}
	return all
}

// edit makes one random edit, and names it.
func (c *modelConfig) edit() string {
	j, list := pick(c.random, c.jobs), c.jobs[0]
	switch draw := c.random.IntN(19); {
	case draw > 12:
		return c.editThing()
	case draw == 0 && len(c.jobs) < 5:
		c.add(false)
		return "add a resource"
	case draw == 1 && !j.listed && len(c.jobs) > 2:
		c.jobs, c.retired = slices.DeleteFunc(c.jobs, func(other *modelJob) bool { return other == j }), append(c.retired, j.ids...)
		return "remove a resource"
	case draw == 2:
		old := j.name
		j.name = c.fresh("r")
		if c.chance(2) {
			return "rename a resource without moved"
		}
		c.moves = append(c.moves, [2]string{"nomad_job." + old, "nomad_job." + j.name})
		return "move a resource"
	case draw == 3 || draw == 4:
		old := j.ids[0]
		j.ids[0], j.waits = c.freeID(), c.chance(2)
		c.retired = append(c.retired, old)
		return "rename a job"
	case draw == 5 && len(list.ids) < 5:
		list.ids, list.rev = slices.Insert(list.ids, 0, c.freeID()), list.rev+1
		return "shift the list"
	case (draw == 5 || draw == 6) && len(list.ids) > 2:
		c.retired, list.ids = append(c.retired, list.ids[0]), list.ids[1:]
		return "shift the list"
	case draw == 7:
		c.random.Shuffle(len(list.ids), func(a, b int) { list.ids[a], list.ids[b] = list.ids[b], list.ids[a] })
		return "reorder the list"
	case draw == 8 && !j.listed:
		j.batch = !j.batch
		return "change the type"
	case draw == 9:
		j.count = 1 + c.random.IntN(3)
		return "edit the count"
	case draw == 10 && !j.listed:
		j.preserve = !j.preserve
		return "toggle preserve_counts"
	case draw == 11:
		c.replaceOnRename = !c.replaceOnRename
		return "toggle on_job_rename"
	}
	j.rev, j.waits = j.rev+1, c.chance(6)
	return "edit the jobspec"
}

// hcl has a dependent that is replaced in each step, and fails while the folder has a file named "fail".
func (c *modelConfig) hcl(step int, address string) string {
	var text strings.Builder
	var addresses []string
	for _, j := range c.jobs {
		text.WriteString(j.hcl())
		addresses = append(addresses, "nomad_job."+j.name)
	}
	for _, t := range c.things {
		text.WriteString(t.hcl())
	}
	text.WriteString(resourceOfCI)
	for _, move := range c.moves {
		fmt.Fprintf(&text, "\nmoved {\n  from = %s\n  to = %s\n}\n", move[0], move[1])
	}
	fmt.Fprintf(&text, `
resource "terraform_data" "cluster" { input = [%q, "%d"] }

provider "nomad" {
  address       = terraform_data.cluster.output[0]
  on_job_rename = %q
  ready_timeout = "30s"
}

resource "terraform_data" "dependent" {
  triggers_replace = %d
  depends_on       = [%s]
  provisioner "local-exec" { command = "test ! -e fail" }
}
`, address, c.endpoint, map[bool]string{false: "move", true: "replace"}[c.replaceOnRename], step, strings.Join(addresses, ", "))
	return text.String()
}

func (j *modelJob) hcl() string {
	count, id, head, scaling := "", j.ids[0], "update { max_parallel = 0 }", ""
	if j.listed {
		count, id = fmt.Sprintf("count = %d", len(j.ids)), `${["`+strings.Join(j.ids, `", "`)+`"][count.index]}`
	}
	if j.batch {
		head = `type = "batch"`
	}
	if j.scaling {
		scaling = "scaling {\n min = 0\n max = 99\n}"
	}
	return fmt.Sprintf(`
resource "nomad_job" %q {
  %s
  run_once         = false
  preserve_fields  = ["meta.image"]
  preserve_counts  = %t
  purge_on_destroy = %t
  detach           = %t
  lifecycle { create_before_destroy = %t }
  timeouts {
    create = "1s"
    update = "1s"
  }
  jobspec = <<-EOT
    job "%s" {
      %s
      datacenters = ["empty"]
      meta {
        rev   = "%d"
        image = "first"
      }
      group %q {
        count = %d
        %s
        task "t" { driver = "raw_exec" }
      }
    }
  EOT
}
`, j.name, count, j.preserve, j.purge, !j.waits, j.createFirst, id, head, j.rev, scaledGroup, j.count, scaling)
}
