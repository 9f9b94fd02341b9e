package main

import (
	"fmt"
	"slices"
)

// The types beside the service jobs, each of which has something to lose.
const (
	volumeType  = "nomad_dynamic_host_volume"
	tokenType   = "nomad_acl_token"
	roleType    = "nomad_acl_role"
	runOnceType = "nomad_job"
)

var thingTypes = []string{volumeType, tokenType, roleType, runOnceType}

// A modelThing is a resource of one of those.
type modelThing struct {
	typeName, name string
	// id is its name in Nomad.
	id  string
	rev int
}

func (t modelThing) address() string { return t.typeName + "." + t.name }

func (c *modelConfig) addThing(typeName string) {
	c.things = append(c.things, modelThing{typeName: typeName, name: c.fresh("t"), id: c.fresh("thing")})
}

// editThing makes one random edit, and names it.
func (c *modelConfig) editThing() string {
	at := c.random.IntN(len(c.things))
	t := &c.things[at]
	switch draw := c.random.IntN(6); {
	case draw == 0 && len(c.things) < 7:
		c.addThing(pick(c.random, thingTypes))
		return "add " + c.things[len(c.things)-1].address()
	case draw == 1 && len(c.things) > 3:
		removed := t.address()
		c.things = slices.Delete(c.things, at, at+1)
		return "remove " + removed
	case draw == 2 || draw == 3:
		old := t.address()
		// A token has no name of its own, so a new resource asks for a new one.
		t.name = c.fresh("t")
		if draw == 2 && t.typeName != tokenType {
			return "rename " + old + " without moved"
		}
		c.moves = append(c.moves, [2]string{old, t.address()})
		return "move " + old
	}
	t.rev++
	return "edit " + t.address()
}

func (t modelThing) hcl() string {
	var arguments string
	switch t.typeName {
	case volumeType:
		arguments = fmt.Sprintf(`name = %q
  plugin_id = "mkdir"
  capability {
    access_mode     = %q
    attachment_mode = "file-system"
  }`, t.id, []string{"single-node-writer", "single-node-multi-writer"}[t.rev%2])
	case tokenType:
		arguments = fmt.Sprintf("name = %q\n  type = \"client\"\n  policies = [\"rev%d\"]", t.id, t.rev)
	case roleType:
		arguments = fmt.Sprintf("name = %q\n  description = \"rev %d\"\n  policy { name = %q }", t.id, t.rev, modelPolicy)
	case runOnceType:
		arguments = fmt.Sprintf(`run_once = true
  wait_for_completion = true
  jobspec = <<-EOT
    job %[1]q {
      type = "batch"
      group %[3]q {
        task "t" {
          driver = "raw_exec"
          config {
            command = "/bin/sh"
            args    = ["-c", "echo %[2]d >> ${abspath(path.root)}/%[1]s.runs"]
          }
        }
      }
    }
  EOT`, t.id, t.rev, scaledGroup)
	}
	return fmt.Sprintf("\nresource %q %q {\n  %s\n}\n", t.typeName, t.name, arguments)
}
