package diff

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestVisibility_Chooses(t *testing.T) {
	inTask := func(steps ...pathStep) []pathStep {
		return append([]pathStep{{"group", "api"}, {"task", "web.1"}}, steps...)
	}
	source, level := inTask(pathStep{"artifact", "1"}, pathStep{name: "source"}), inTask(pathStep{name: "env"}, pathStep{name: "LOG_LEVEL"})
	dotted := []pathStep{{name: "meta"}, {name: "app.password"}}
	for _, c := range []struct {
		pattern string
		path    []pathStep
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
		{"meta.rev", []pathStep{{"group", "api"}, {name: "service"}, {name: "meta"}, {name: "rev"}}, false},
	} {
		if err := stored.CheckPattern(c.pattern); err != nil {
			t.Errorf("%q: %v", c.pattern, err)
		}
		if got := (Visibility{}).Choosing([]string{c.pattern}).chooses(c.path); got != c.want {
			t.Errorf("%q chooses %s: %t", c.pattern, pathText(c.path), got)
		}
	}
	for _, pattern := range []string{"", "env.", ".env", "env..A", "task[web", "task[].env", " env"} {
		if stored.CheckPattern(pattern) == nil {
			t.Errorf("%q was taken for a path", pattern)
		}
	}
}
