package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
)

func FuzzLoad(f *testing.F) {
	dir := f.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte("${a}\n\"b\""), 0o600); err != nil {
		f.Fatal(err)
	}
	for _, text := range []string{
		"variable \"v\" { type = list(string) }\njob \"a\" { id = var.v[0] }",
		"variable \"v\" { default = {} }\nlocals { l = file(\"f\") }\njob \"a\" { namespace = \"${local.l}${attr.x}\" }",
		"variables { v = null }\njob \"a\" {\ndynamic \"g\" {\nfor_each = fileset(\".\", " +
			"\"*\")\niterator = i\ncontent { x = try(file(i.value), <<E\n%{if true}y%{endif}\nE\n) }\n}\n}",
		`{"variable": {"v": {"type": "string"}}, "job": {"a": {"region": "${lower(var.v)}"}}}`,
		`{"Job": {"ID": "a", "TaskGroups": [{"Count": 1}]}}`,
	} {
		f.Add(text, `["a"]`, false)
		f.Add(text, "", true)
	}
	f.Fuzz(func(t *testing.T, text, value string, isJSON bool) {
		// The file functions get only what is under dir.
		input := Input{Text: text, JSON: isJSON, AllowFS: !strings.ContainsAny(text, `/\~`) && !strings.Contains(text, ".."), BaseDir: dir}
		if !isJSON && strings.Contains(text, "v") && utf8.ValidString(value) {
			input.Vars = map[string]*string{"v": &value}
		}
		syntax := CheckSyntax(text, false)
		_, _ = VarsFromFile(text, value)
		jobspec, err := Load(input)
		if err != nil || isJSON {
			return
		}
		if syntax != nil {
			t.Fatalf("it loads, but validation says %v", syntax)
		}
		if !SameButForLayout(text, text+"\n") {
			t.Fatal("a final line break counts as a change")
		}
		if err := CheckSyntax(jobspec.Source, false); err != nil || strings.Count(jobspec.Source, "\n") != strings.Count(text, "\n") {
			t.Fatalf("the source for Nomad is broken (%v), or its lines have moved:\n%s", err, jobspec.Source)
		}
	})
}

func FuzzQuote(f *testing.F) {
	for _, text := range []string{"$${a}", "%%%{", "$\n", "\\\"", "\uFEFF", "$\u0301{", "\r\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		want := cty.StringVal(text)
		if got, err := constant(literal(want), &budget{}); err != nil || !got.RawEquals(want) {
			t.Fatalf("%q came back from %s as %#v (%v)", text, literal(want), got, err)
		}
	})
}
