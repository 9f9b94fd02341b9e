package stored

import (
	"encoding/json"
	"strings"
	"testing"
)

func jobOf(t *testing.T, text string) *Job {
	t.Helper()
	job := &Job{}
	if err := json.Unmarshal([]byte(text), job); err != nil {
		t.Fatal(err)
	}
	return job
}

func TestPreserve_KeepsValues(t *testing.T) {
	const (
		written = `{"TaskGroups":[{"Name":"g","Tasks":[{"Config":{"image":"1"},"Driver":"docker","Env":{"A":"1"},"Name":"t","Resources":{"CPU":1}}]}]}`
		live    = `{"TaskGroups":[{"Name":"g","Tasks":[{"Config":{"image":"2"},"Driver":"docker","Env":{"B":"2"},"Name":"t","Resources":{"CPU":2}}]}]}`
	)
	image := Patterns{"config.image"}
	keptImage := []string{`"image":"1"`, `"image":"2"`}
	for name, c := range map[string]struct {
		preserve   Preserve
		live, want []string
	}{
		"nothing":               {},
		"a key":                 {preserve: Preserve{Fields: image}, want: keptImage},
		"another task's key":    {preserve: Preserve{Fields: Patterns{"task[u].config.image"}}},
		"keys that come and go": {preserve: Preserve{Fields: Patterns{"env"}}, want: []string{`"A":"1"`, `"B":"2"`}},
		"resources":             {preserve: Preserve{Resources: true}, want: []string{`"CPU":1`, `"CPU":2`}},
		"an edited key":         {preserve: Preserve{Fields: image, Edited: []Field{{"g", "t", "Config", "image"}}}},
		"an edited block":       {preserve: Preserve{Fields: image, Edited: []Field{{"g", "t", "Config", ""}}}},
		"another edited key":    {preserve: Preserve{Fields: image, Edited: []Field{{"g", "t", "Config", "args"}}}, want: keptImage},
		"another driver":        {preserve: Preserve{Fields: image}, live: []string{"docker", "podman"}},
		"a renamed task":        {preserve: Preserve{Fields: image, Resources: true}, live: []string{`"t"`, `"old"`}, want: keptImage},
		"one of two tasks":      {preserve: Preserve{Fields: image}, live: []string{`"t"`, `"old"`, `"Tasks":[`, `"Tasks":[{"Name":"u"},`}},
	} {
		change := Change{Job: jobOf(t, written), Preserve: c.preserve}
		got := encode(change.withValuesOf(jobOf(t, strings.NewReplacer(c.live...).Replace(live))))
		if want := strings.NewReplacer(c.want...).Replace(written); string(got) != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPreserve_Between(t *testing.T) {
	sizes := func(scalable string, others ...string) Sizes {
		s := Sizes{Counts: Counts{}, Scalable: strings.Fields(scalable)}
		for _, name := range append(others, s.Scalable...) {
			s.Counts[name] = 1
		}
		return s
	}
	byDefault, renamed := Preserve{Scaled: true}, Rename{"a", "b"}
	for name, c := range map[string]struct {
		preserve      Preserve
		before, after Sizes
		want          Rename
	}{
		"one goes and one comes":      {byDefault, sizes("a x"), sizes("b x"), renamed},
		"beside an unscaled group":    {byDefault, sizes("a", "x"), sizes("b", "y"), renamed},
		"one goes and two come":       {byDefault, sizes("a"), sizes("b c"), Rename{}},
		"two go and one comes":        {byDefault, sizes("a c"), sizes("b"), Rename{}},
		"the new one is not scaled":   {byDefault, sizes("a"), sizes("", "b"), Rename{}},
		"under preserve_counts":       {Preserve{Counts: true}, sizes("", "a"), sizes("", "b"), renamed},
		"without any preservation":    {Preserve{}, sizes("a"), sizes("b"), Rename{}},
		"the new one is an exception": {Preserve{Scaled: true, Except: []string{"b"}}, sizes("a"), sizes("b"), Rename{}},
	} {
		if got := c.preserve.Between(c.before, c.after).Renamed; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestCheckKeyPattern(t *testing.T) {
	for pattern, valid := range map[string]bool{
		"config.image": true, "env": true, "group[a].meta.x": true, "group.task[s.1].env.A_*": true, "meta.a.b": true,
		"task[server]": false, "resources.memory": false, "service.meta.x": false, "environment": false, "*": false, "env.": false,
	} {
		if err := CheckKeyPattern(pattern); (err == nil) != valid {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}
