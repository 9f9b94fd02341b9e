package diff

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestVisibility_Chooses(t *testing.T) {
	inTask := func(steps ...stored.Step) stored.Path {
		return append(stored.Path{{Name: "group", Key: "api"}, {Name: "task", Key: "web.1"}}, steps...)
	}
	source := inTask(stored.Step{Name: "artifact", Key: "1"}, stored.Step{Name: "source"})
	level := inTask(stored.Step{Name: "env"}, stored.Step{Name: "LOG_LEVEL"})
	dotted := stored.Path{{Name: "meta"}, {Name: "app.password"}}
	for _, c := range []struct {
		pattern string
		path    stored.Path
		want    bool
	}{
		{"artifact.source", source, true},
		{"artifact", source, true},
		{"source", source, false},
		{"artifact.headers", source, false},
		{"env.LOG_*", level, true},
		{"env.LOG", level, false},
		{"env.log_level", level, false},
		{"env.LOG_(LEVEL)", level, false},
		{"task.env.LOG_LEVEL", level, true},
		{"task[web.1].env", level, true},
		{"task[webx1].env", level, false},
		{"group[a*].task[web.1].env.LOG_LEVEL", level, true},
		{"group[cache].task.env", level, false},
		{"meta.app.password", dotted, true},
		{"meta.app", dotted, false},
		{"meta.rev", stored.Path{{Name: "group", Key: "api"}, {Name: "service"}, {Name: "meta"}, {Name: "rev"}}, false},
	} {
		if err := stored.CheckPattern(c.pattern); err != nil {
			t.Errorf("%q: %v", c.pattern, err)
		}
		if got := (Visibility{}).Choosing([]string{c.pattern}).chosen.Match(c.path); got != c.want {
			t.Errorf("%q chooses %s: %t", c.pattern, c.path.String(), got)
		}
	}
	for _, pattern := range []string{"", "env.", ".env", "env..A", "task[web", "task[].env", " env"} {
		if stored.CheckPattern(pattern) == nil {
			t.Errorf("%q was taken for a path", pattern)
		}
	}
}
