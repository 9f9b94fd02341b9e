package spec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestLoad_ReadsTheIdentityWithoutACluster(t *testing.T) {
	unknown := Field{}
	for text, want := range map[string][3]Field{
		`job "a" {}`:                                        {{"a", true}, {"", true}, {"", true}},
		`{"job": {"a": {"namespace": "n"}}}`:                {{"a", true}, {"n", true}, {"", true}},
		"job \"a\" {\nid = \"b\"\nregion = upper(\"r\")\n}": {{"b", true}, {"", true}, {"R", true}},
		"locals { n = \"n-${var.v}\" }\nvariables { v = 1 }\njob \"a\" { namespace = local.n }": {{"a", true}, {"n-1", true}, {"", true}},
		`job "a" { id = uuidv4() }`:                                 {unknown, {"", true}, {"", true}},
		"locals { a = local.a }\njob \"a\" { namespace = local.a }": {{"a", true}, unknown, {"", true}},
	} {
		jobspec, err := Load(Input{Text: text})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := [3]Field{jobspec.ID, jobspec.Namespace, jobspec.Region}; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestLoad_RefusesPastItsLimits(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "big"), make([]byte, maxFileBytes+1), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"here", "again"} {
		if err := os.Symlink(".", filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	device := map[bool]string{false: "/dev/zero", true: "//./NUL"}[runtime.GOOS == "windows"]
	doubling := func(first, double string) string {
		text := "locals {\nl0 = " + first + "\n"
		for i := range 34 {
			text += fmt.Sprintf("l%d = %s\n", i+1, strings.ReplaceAll(double, "X", fmt.Sprintf("local.l%d", i)))
		}
		return text + "}\njob \"a\" { id = local.l34 }"
	}
	const ten = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]"
	loops := strings.Repeat("[for x in "+ten+" : ", 12) + "x" + strings.Repeat("]", 12)
	inID := func(expression string) string { return "job \"a\" {\nid = " + expression + "\n}" }
	inJob := func(expression string) string { return "job \"a\" {\nx = " + expression + "\n}" }
	for name, c := range map[string]struct {
		text  string
		json  bool
		cause string
	}{
		"size":      {text: inJob(`"` + strings.Repeat("x", maxSize) + `"`), cause: "limit of 16 MB"},
		"lines":     {text: inJob("1" + strings.Repeat("\n", maxLines)), cause: "500000 lines"},
		"heredoc":   {text: inJob("<<E\n" + strings.Repeat("x\n", 2*maxStringLines) + "E"), cause: "one string is longer"},
		"brackets":  {text: inJob(strings.Repeat("[", 100_000)), cause: "nested deeper"},
		"templates": {text: inJob(strings.Repeat(`"${`, 100_000)), cause: "nested deeper"},
		"directives": {
			text: inJob(`"` + strings.Repeat("%{if true}", 100_000) + strings.Repeat("%{endif}", 100_000) + `"`), cause: "limit of",
		},
		"operators":    {text: inJob(strings.Repeat("!", 1_000_000) + "true"), cause: "operators"},
		"JSON nesting": {text: `{"ID": ` + strings.Repeat("[", 100_000), json: true, cause: "nested deeper"},
		"large file":   {text: inJob(`try(file("big"), "")`), cause: "16 MB for the files"},
		"many calls": {
			text: inJob(`[for a in range(200) : [for b in range(200) : fileexists("${a}-${b}")]]`), cause: "10000 different calls",
		},
		"endless file":  {text: inJob(`file("` + device + `")`), cause: "not a regular file"},
		"looping links": {text: inJob(`try(fileset(".", "**"), [])`), cause: "symbolic links"},
		"nested loops": {
			text:  inID(`try(length([for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 1]]]), 0)`),
			cause: "1000000 values",
		},
		"loops before a file": {text: inJob(`file("${length(` + loops + `)}")`), cause: "1000000 values"},
		"loops in a default":  {text: "variable \"v\" { default = " + loops + " }\njob \"a\" {}", cause: "1000000 values"},
		"loops of errors":     {text: inID(strings.Replace(loops, ": x]", ": x.y]", 1)), cause: "1000000 values"},
		"a doubling text":     {text: doubling(`"x"`, `"${X}${X}"`), cause: "256 MB of text"},
		"a doubling list":     {text: doubling(`["x"]`, `concat(X, X)`), cause: "1000000 values"},
		"a doubling tree":     {text: doubling(`1`, `{ a = X, b = X }`), cause: "1000000 values"},
		"a squared number":    {text: doubling(`10`, `X * X`), cause: "256 MB of text"},
		"a product":           {text: inID(`setproduct(range(1000), range(1000), range(1000))`), cause: "1000000 values"},
		"a wide format":       {text: inID(`format("%99999999999s", "")`), cause: "256 MB of text"},
		"a deep indent":       {text: inID(`indent(99999999999, "a")`), cause: "256 MB of text"},
		"a text in itself":    {text: inID(`replace(format("%999999s", ""), " ", format("%999999s", ""))`), cause: "256 MB of text"},
		"a random path":       {text: inJob(`file(uuidv4())`), cause: "only Nomad can compute"},
	} {
		if _, err := Load(Input{Text: c.text, JSON: c.json, AllowFS: true, BaseDir: dir}); err == nil ||
			!strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %.300v, want %q", name, err, c.cause)
		}
	}
}

func TestLoad_ErrorsLeaveOutValues(t *testing.T) {
	const secret = "hunter2"
	for _, c := range [][2]string{
		{"type = number", `"x"`}, {"type = list(string)", `"x"`}, {"type = string", "file(var.v)"}, {"type = string", "file(upper(var.v))"},
	} {
		text := fmt.Sprintf("variable \"v\" { %s }\njob \"a\" { x = %s }", c[0], c[1])
		_, err := Load(Input{Text: text, SecretVars: map[string]*string{"v": new(secret)}, AllowFS: true})
		if err == nil || strings.Contains(strings.ToLower(err.Error()), secret) {
			t.Errorf("%s: got %v", text, err)
		}
	}
	if _, err := Load(Input{
		Text: "variable \"v\" {}\njob \"a\" { id = var.v }", SecretVars: map[string]*string{"v": new(secret)},
	}); err == nil {
		t.Error("an ID may not come from a secret, since the state holds it")
	}
}

func TestSameButForLayout(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"x = 1\ny = [1, 2]", "# why\r\ny=[\n  1, // one\n  2,\n]\n\nx\t= 1", true},
		{"x = <<-E\n  a\n  E", "x = <<-E\n      a\n      E", true},
		{`x = "${ var.a }b"`, `x = "${var.a}b"`, true},
		{"x = <<E\n  a\nE", "x = <<E\n a\nE", false},
		{"x = <<E\n# a\nE", "x = <<E\n# b\nE", false},
		{"x = <<E\na\nE", "x = <<E\r\na\r\nE", false},
		{`x = "${ attr.a }b"`, `x = "${attr.a}b"`, false},
		{`x = 1`, `x = "1"`, false},
		{`x = 1 + 2`, `x = 1 - 2`, false},
		{`x = {a = 1}`, `x = {(a) = 1}`, false},
		{`x = a[*].b`, `x = a[*].c`, false},
		{`x = [for a in b : a]`, `x = [for c in b : a]`, false},
		{"a {}\nb {}", "b {}\na {}", false},
	} {
		if got := SameButForLayout("job \"j\" {\n"+c.a+"\n}", "job \"j\" {\n"+c.b+"\n}"); got != c.same {
			t.Errorf("%q and %q: got %t", c.a, c.b, got)
		}
	}
	if !SameButForLayout(`{"ID": "a"}`, "{\n\"ID\":\"a\"\n}\n") || SameButForLayout(`{"ID": "a"}`, `{"ID": "a "}`) {
		t.Error("in JSON, only white space between tokens is layout")
	}
}

func TestWithin_GivesUpOnWorkThatDoesNotEnd(t *testing.T) {
	endless := func() error { <-t.Context().Done(); return nil }
	if err := within(time.Millisecond, endless); err == nil || !strings.Contains(err.Error(), "takes longer than") {
		t.Errorf("got %v", err)
	}
	if err := within(time.Hour, func() error { return os.ErrClosed }); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
