package spec

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLoad_FilesAreKnownUnlessAnUnknownValueChoosesThem(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("abc"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const unknown, sumOfABC = "unknown", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	for expression, want := range map[string]string{
		`var.later`:                                    "",
		`"${var.later}${file("a")}"`:                   "a",
		`[filebase64("a"), dirname("x")]`:              "a",
		`var.later == "" ? file("a") : file("b")`:      "a b",
		`[for name in fileset(".", "*") : file(name)]`: `a b fileset(".", "*")`,
		`file(var.later)`:                              unknown,
		`file("written later")`:                        unknown,
		`[for name in ["a", "b"] : file(name) if name == "a" || var.later == ""]`: unknown,
		`try(var.later, file("a"))`: unknown,
	} {
		jobspec, err := Load(Input{
			Text: "variable \"later\" {}\njob \"j\" { x = " + expression + " }", Vars: map[string]*string{"later": nil}, AllowFS: true,
			BaseDir: dir,
		})
		if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
		got := strings.Join(slices.Sorted(maps.Keys(jobspec.Files)), " ")
		if jobspec.Files == nil {
			got = unknown
		}
		if digest, read := jobspec.Files["a"]; got != want || read && digest != sumOfABC {
			t.Errorf("%s: got %v, want %s", expression, jobspec.Files, want)
		}
	}
}

func TestSameValue(t *testing.T) {
	const jobspec = "variable \"list\" { type = list(string) }\nvariable \"map\" { default = { a = 1 } }\nvariable \"text\" {}\njob " +
		"\"j\" {}"
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"list", `["a","b"]`, "[\n  \"a\", \"b\",\n]", true},
		{"map", `{"a":2}`, `{ a = 2 }`, true},
		{"list", `["a","b"]`, `["b","a"]`, false},
		{"list", `["a b"]`, `["a  b"]`, false},
		{"list", `[`, `[ `, false},
		{"text", `["a"]`, `[ "a" ]`, false},
		{"undeclared", `["a"]`, `[ "a" ]`, false},
	} {
		if got := SameValue(jobspec, c.name, c.a, c.b); got != c.same {
			t.Errorf("%s = %s and %s: got %t", c.name, c.a, c.b, got)
		}
	}
}
