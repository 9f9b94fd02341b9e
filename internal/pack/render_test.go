package pack

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/sprig/v3"
	"github.com/zclconf/go-cty/cty"
)

const jobFile = "templates/job.nomad.tpl"

// folder has the text of each file by its path. A text that begins with "-> " makes a link.
type folder map[string]string

// write puts the pack into a folder "pack", so that "../" leads outside it.
func (f folder) write(tb testing.TB) (dir string) {
	tb.Helper()
	dir = filepath.Join(tb.TempDir(), "pack")
	all := folder{"metadata.hcl": "pack {\nname = \"shop\"\nversion = \"1.0\"\n}", "variables.hcl": declared}
	maps.Copy(all, f)
	for name, text := range all {
		file := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(file), 0o700)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink && err == nil {
			err = os.Symlink(target, file)
		} else if err == nil {
			err = os.WriteFile(file, []byte(text), 0o600)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

const declared = `
variable "text" { default = "a" }
variable "count" {
  type    = number
  default = 2
  validation {
    condition     = var.count < 100
    error_message = "Too many."
  }
}
variable "ports" { default = { b = 2, a = 1.5, c = 3, d = 4 } }
variable "tags" {
  type    = list(string)
  default = ["x", "y"]
}
variable "mounts" {
  type    = list(object({ from = string, mode = optional(string, "ro"), to = optional(string) }))
  default = [{ from = "f" }]
}
variable "unset" {
  type    = object({ a = string })
  default = {}
}`

func given(t *testing.T, lines string) map[string]cty.Value {
	t.Helper()
	values, err := readVarFile(filepath.Join(folder{"v.hcl": lines}.write(t), "v.hcl"))
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func wantJobs(t *testing.T, dir string, options Options, want map[string]string) {
	t.Helper()
	if got, err := Render(t.Context(), dir, options); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func wantError(t *testing.T, dir string, options Options, parts ...string) {
	t.Helper()
	_, err := Render(t.Context(), dir, options)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "marker") || len(err.Error()) > 1000 {
			t.Errorf("got %.1000v, want %q", err, part)
		}
	}
}

// Each is a template, and what it gives.
var texts = [][2]string{
	{`[[ var "text" . ]] [[ var "ports.b" . | add 1 ]] [[ var "no.such" . | quote ]] [[ (vars .).count ]]`, `a 3 "" 2`},
	{`[[ typeOf (var "count" .) ]] [[ typeOf (var "ports.a" .) ]] [[ typeOf (var "tags" .) ]]`, `int float64 []interface {}`},
	{`[[ typeOf (var "mounts" .) ]] [[ var "mounts" . | toJson ]]`, `[]map[string]interface {} [{"from":"f","mode":"ro","to":null}]`},
	{`<[[ (index (var "mounts" .) 0).to ]][[ (vars .).none ]]>[[ if var "unset" . ]]set[[ end ]]`, `<>`},
	{`[[ meta "pack.name" . ]] [[ must_meta "pack.version" . ]] [[ .Name ]] [[ (metas .).pack.name ]]`, `shop 1.0 shop shop`},
	{`[[ var "tags" . | toStringList ]] [[ toStringList "a" ]]`, `["x", "y"] ["a"]`},
	{`[[ keys (var "ports" .) ]] [[ values (var "ports" .) ]]`, `[a b c d] [1.5 2 3 4]`},
	{`[[ env "GIVEN" ]],[[ env "PATH" ]],[[ expandenv "$GIVEN$HOME" ]]`, `g,,g`},
	{`[[ define "d" ]]<[[ . ]]>[[ end ]][[ tpl "[[ template \"d\" var \"text\" . ]][[ tpl \"\" . ]]" . ]]`, `<a>`},
	{`[[ range until 5 ]][[ if eq . 0 1 ]][[ continue ]][[ else if ne . 2 ]][[ break ]][[ end ]][[ . ]][[ end ]]`, `2`},
	{`[[ $d := dict "a" 1 ]][[ $_ := merge $d (dict "x" $d) (dict "x" $d) ]][[ $d.x.a ]]`, `1`},
	{`[[ var "text" (mergeOverwrite (dict "more" 1) (deepCopy .)) ]]`, `a`},
	{`[[ with dict "my" (dict "name" "n") ]][[ .my.name ]][[ end ]]`, `n`},
	{`[[ if false ]][[ now ]][[ nomadRegions ]][[ newer ]][[ end ]][[ printf "%03d %q" 7 "a" ]]`, `007 "a"`},
	{
		`[[ spewPrintf "%v" (var "ports" .) ]] [[ (customSpew | withIndent "." | withSortKeys).Sdump (list 1) ]]`,
		"map[a:1.5 b:2 c:3 d:4] ([]interface {}) (len=1) {\n.(int) 1\n}\n",
	},
	{"\uFEFFa\r\n[[- 1 ]]\r\n", "a1\r\n"},
}

func TestRender_Templates(t *testing.T) {
	for _, c := range texts {
		wantJobs(t, folder{jobFile: c[0]}.write(t), Options{Env: map[string]string{"GIVEN": "g"}}, map[string]string{"job": c[1]})
	}
}

func TestRender_TakesOnlyJobs(t *testing.T) {
	wantJobs(t, folder{
		jobFile: `[[ template "a" ]][[ template "b" ]][[ template "shop/templates/_h.nomad.tpl" ]]`, "templates/sub/x.y.nomad.tpl": "x",
		"templates/_h.nomad.tpl": `[[ define "a" ]]a[[ end ]]h`, "templates/other.tpl": `[[ define "b" ]]b[[ end ]][[ fail "x" ]]`,
		"templates/blank.nomad.tpl": " [[ if false ]]x[[ end ]]\n", "templates/broken.tpl": "[[", "outputs.tpl": "[[",
		"metadata.hcl": "\uFEFFpack {\r\n  name = \"shop\"\r\n}\r\n", "variables.hcl": "\uFEFF",
	}.write(t), Options{}, map[string]string{"job": "abh", "sub/x.y": "x"})
}

var withDependencies = folder{
	"metadata.hcl": `pack { name = "shop" }
		dependency "redis" { alias = "cache" }
		dependency "redis" {}
		dependency "absent" { enabled = false }`,
	jobFile: `[[ template "name" ]] [[ template "shared" .cache.lib ]] [[ var "port" .cache ]] [[ deps_tree . ]]` +
		`[[ range deps . ]] [[ .Name ]][[ end ]]`,
	"templates/_h.tpl":                     `[[ define "name" ]]outer[[ end ]]`,
	"deps/redis/metadata.hcl":              "pack { name = \"redis\" }\ndependency \"lib\" {}",
	"deps/redis/variables.hcl":             `variable "port" { default = 1 }`,
	"deps/redis/own.txt":                   "own",
	"deps/redis/templates/_h.tpl":          `[[ define "name" ]]inner[[ end ]]`,
	"deps/redis/templates/db.nomad.tpl":    `[[ template "name" ]] [[ var "port" . ]] [[ fileRelative "own.txt" . ]]`,
	"deps/redis/deps/lib/metadata.hcl":     `pack { name = "lib" }`,
	"deps/redis/deps/lib/variables.hcl":    `variable "v" { default = "d" }`,
	"deps/redis/deps/lib/templates/_h.tpl": `[[ define "shared" ]][[ var "v" . ]][[ end ]]`,
}

func TestRender_Dependencies(t *testing.T) {
	dir := withDependencies.write(t)
	wantJobs(t, dir, Options{Variables: given(t, "cache.port = 2\ncache.lib.v = \"s\"\nredis = { port = 3 }")}, map[string]string{
		"job": "outer s 2 [.cache .cache.lib .redis .redis.lib] redis redis", "cache/db": "inner 2 own", "redis/db": "inner 3 own",
	})
	wantError(t, dir, Options{Variables: given(t, "cache.prot = 1")}, `"cache.prot"`, `"cache.port"`)

	clashing := maps.Clone(withDependencies)
	clashing["templates/cache/db.nomad.tpl"] = "x"
	wantError(t, clashing.write(t), Options{}, `two jobs would be named "cache/db"`)

	const needsLib = "pack { name = \"shop\" }\ndependency \"lib\" {}"
	wantError(t, folder{"metadata.hcl": needsLib}.write(t), Options{}, "line 2", `"lib" is not in deps/lib`, "nomad-pack deps vendor")
	wantError(t, folder{"metadata.hcl": needsLib, "deps/lib": "-> .."}.write(t), Options{}, "leads back to itself")
}

func TestRender_LoadsTheHelpersOfEveryPackUnderDeps(t *testing.T) {
	files := folder{
		"metadata.hcl": "pack { name = \"shop\" }\ndependency \"off\" { enabled = false }",
		jobFile:        `[[ template "off" ]] [[ template "undeclared" ]] [[ template "deep" ]] [[ template "name" ]]`,

		"templates/_h.tpl":                      `[[ define "name" ]]own[[ end ]]`,
		"deps/.gitkeep":                         "",
		"deps/off/variables.hcl":                `variable "required" {}`,
		"deps/off/templates/_h.tpl":             `[[ define "off" ]]a[[ end ]][[ define "name" ]]theirs[[ end ]]`,
		"deps/off/templates/job.nomad.tpl":      "not rendered",
		"deps/other/templates/_h.tpl":           `[[ define "undeclared" ]]b[[ end ]]`,
		"deps/other/deps/deep/templates/_h.tpl": `[[ define "deep" ]]c[[ end ]][[ define "undeclared" ]]farther[[ end ]]`,
		"deps/broken/templates/_h.tpl":          `[[ define "broken" ]]`,
		"deps/circle":                           "-> ../deps/circle",
	}
	wantJobs(t, files.write(t), Options{}, map[string]string{"job": "a b c own"})
	files[jobFile] = `[[ template "broken" ]]`
	wantError(t, files.write(t), Options{}, `template "broken" not defined`, "deps/broken/templates/_h.tpl, line 1")
}

func TestRender_Variables(t *testing.T) {
	dir := folder{
		jobFile: `[[ var "text" . ]] [[ var "count" . | typeOf ]] [[ var "count" . ]] [[ var "tags" . ]]`,
		"a.hcl": "\uFEFFtext = \"file\"\r\ncount = 3 # c\r\ntags = []", "b.json": `{"count": 4, "tags": ["${x}"]}`,
		"bad.hcl": "\na = marker(",
	}.write(t)
	files := []string{filepath.Join(dir, "a.hcl"), filepath.Join(dir, "b.json")}
	wantJobs(t, dir, Options{Variables: given(t, "count = \"5\"\ntext = null")}, map[string]string{"job": "a string 5 [x y]"})
	wantJobs(t, dir, Options{VarFiles: files, Variables: given(t, `text = "own"`)}, map[string]string{"job": "own int 4 [${x}]"})
	for lines, want := range map[string]string{
		`txet = "marker"`: `does not declare the variable "txet"`,
		`count = 100`:     `"count": line 7, column 5 of variables.hcl: Too many.`,
	} {
		wantError(t, dir, Options{Variables: given(t, lines)}, want)
	}
	wantError(t, dir, Options{VarFiles: []string{filepath.Join(dir, "bad.hcl")}}, "bad.hcl")
	wantError(t, folder{"variables.hcl": "variable \"b\" {}\nvariable \"a\" {}"}.write(t), Options{}, `no default for ["a" "b"]`)
}

func TestRender_ErrorsHaveFileAndLineAndNoValue(t *testing.T) {
	options := Options{Variables: given(t, `text = "marker [["`), Env: map[string]string{"E": "marker2"}}
	for text, want := range map[string]string{
		`[[ if ]]`:    "missing value for if",
		`[[ newer ]]`: `"newer" is not a defined function`,
		`[[ fail (cat "bad:" (var "text" .) (env "E")) ]]`: "bad: (hidden) (hidden)",
		`[[ range var "text" . | b64enc ]][[ end ]]`:       "range can't iterate over this value",
		`[[ eq (list (var "text" .)) (list 1) ]]`:          "cannot be compared",
		`[[ tpl (var "text" .) . ]]`:                       "the text for tpl, line 1: unclosed action",
		`[[ fileContents (var "text" .) ]]`:                "does not exist",
		`[[ must_var "none" . ]]`:                          `has no var "none"`,
		`[[ range list (dict) ]][[ var "a" . ]][[ end ]]`:  "$ inside range",
		`[[ .my.name ]]`:                                   `older template syntax, which is not supported; write var "NAME" .`,
		`[[ with $.nomad_pack ]][[ end ]]`:                 "older template syntax",
		`[[ .shop.count | quote ]]`:                        "older template syntax",
		`[[ now ]]`:                                        "now: it needs the time",
		`[[ randAlpha 3 ]]`:                                "pass it in a variable",
		`[[ genCA "a" 1 ]]`:                                "key generation",
		`[[ getHostByName "a.invalid" ]]`:                  "DNS",
		`[[ nomadNamespaces ]]`:                            "data source",
		`[[ printf "%p" . ]]`:                              "another text each time",
	} {
		dir := folder{jobFile: `[[ template "h" . ]]`, "templates/_h.tpl": "[[ define \"h\" ]]\n" + text + "[[ end ]]"}.write(t)
		wantError(t, dir, options, "templates/_h.tpl, line 2: ", want)
	}
}

// A new release of sprig may bring more of them.
func TestFunctions_RefuseAllThatSprigCallsUnsteady(t *testing.T) {
	steady := sprig.HermeticTxtFuncMap()
	refused := fmt.Sprint(" ", strings.Join(slices.AppendSeq([]string{"env expandenv dateModify date_modify"}, maps.Values(unsteady)), " "), " ")
	maps.Copy(steady, clock{}.functions(steady))
	for name := range sprig.TxtFuncMap() {
		if steady[name] == nil && !strings.Contains(refused, " "+name+" ") {
			t.Errorf("%s is not refused", name)
		}
	}
}

func TestRender_ReadsOnlyItsOwnFiles(t *testing.T) {
	files := folder{"own": "own", "../site/conf": "site", "../secret": "marker", "in": "-> own", "out": "-> ../secret", "up": "-> .."}
	files["../outside/x/file"], files["roundabout"], files["../alias"] = "", "-> ../outside/x/../../pack/own", "-> site"
	reading := func(text string) (dir string, site Options) {
		files[jobFile] = text
		dir = files.write(t)
		return dir, Options{BaseDir: filepath.Join(dir, "..", "site")}
	}
	dir, _ := reading(`[[ fileContents "in" ]] [[ fileContents (print (meta "pack.path" .) "/own") ]]`)
	wantJobs(t, dir, Options{}, map[string]string{"job": "own own"})
	dir, site := reading(`[[ fileContents "conf" ]] [[ fileRelative "own" . ]] [[ fileContents (print (packPath .) "/up/site/conf") ]]`)
	wantJobs(t, dir, site, map[string]string{"job": "site own site"})
	dir, _ = reading(`[[ fileContents (print (packPath .) "/../alias/conf") ]]`)
	wantJobs(t, dir, Options{BaseDir: filepath.Join(dir, "..", "alias")}, map[string]string{"job": "site"})

	dir, _ = reading(`[[ fileContents "../site/conf" ]] [[ fileContents "own" ]]`)
	wantError(t, dir, Options{}, "set base_dir to a folder that holds it")
	for _, holder := range []string{"../site", "..", "../.."} {
		wantJobs(t, dir, Options{BaseDir: filepath.Join(dir, holder)}, map[string]string{"job": "site own"})
	}

	for _, text := range []string{
		`[[ fileContents "../secret" ]]`, `[[ fileContents "../none" ]]`, `[[ fileRelative "out" . ]]`, `[[ fileRelative "up/secret" . ]]`,
		`[[ fileContents (print (packPath) "/../secret") ]]`,
		// Whether these exist makes no difference.
		`[[ fileRelative "up/none" . ]]`, `[[ fileRelative "../outside/x/../../pack/own" . ]]`, `[[ fileRelative "../none/../pack/own" . ]]`,
		`[[ fileContents "roundabout" ]]`,
		`[[ $_ := set (metas .).pack "path" (dir (packPath)) ]][[ fileRelative "secret" . ]]`,
	} {
		dir, site := reading(text)
		wantError(t, dir, Options{}, "outside the pack's folder and base_dir")
		wantError(t, dir, site, "outside the pack's folder and base_dir")
	}
	for _, link := range []string{jobFile, "variables.hcl"} {
		target := "-> " + strings.Repeat("../", 1+strings.Count(link, "/")) + "secret"
		wantError(t, folder{"../secret": "marker", link: target}.write(t), Options{}, link+" cannot be read: it is outside")
	}
	for _, target := range []string{"-> ../../jobs", "-> ../../none"} {
		linked := folder{"../jobs/a.nomad.tpl": "a", "templates/more": target}.write(t)
		wantError(t, linked, Options{}, "templates/more cannot be read: it is outside")
		want := map[string]map[string]string{"-> ../../jobs": {"more/a": "a"}}[target]
		wantJobs(t, linked, Options{BaseDir: filepath.Dir(linked)}, want)
	}
	wantError(t, filepath.Join(dir, "templates"), Options{}, "is no pack")
}

func TestRender_RefusesWhatWouldNotEnd(t *testing.T) {
	const (
		big     = `[[ $s := repeat 1000000 "a" ]]`
		doubled = `[[ $top := dict ]][[ $d := $top ]][[ range 60 ]][[ $n := dict ]][[ $_ := set $d "a" $n ]][[ $_ := set $d "b" $n ]]` +
			`[[ $d = $n ]][[ end ]]`
	)
	for _, text := range []string{
		`[[ range 1000000000000 ]][[ end ]]`,
		`[[ define "r" ]][[ template "r" ]][[ end ]][[ template "r" ]]`,
		`[[ $t := "[[ tpl . . ]]" ]][[ tpl $t $t ]]`,
		`[[ range 100000 ]]` + strings.Repeat("x", 1000) + `[[ end ]]`,
		`[[ $s := "a" ]][[ range 100 ]][[ $s = print $s $s ]][[ end ]]`,
		`[[ $l := list ]][[ range 100 ]][[ $l = list $l $l ]][[ end ]]`,
		`[[ $d := dict ]][[ $_ := set $d "d" $d ]]`,
		doubled + `[[ $top ]]`, doubled + `[[ eq $top $top ]]`, doubled + `[[ (customSpew).Sdump $top ]]`,
		big + `[[ range 1000 ]][[ $_ := sha256sum $s ]][[ end ]]`,
		`[[ repeat 100000000000 "a" ]]`, `[[ indent 100000000000 "a" ]]`, `[[ until 100000000000 ]]`, `[[ seq 0 -1 -100000000000 ]]`,
		`[[ untilStep 0 9223372036854775807 4611686018427387904 ]]`,
		big + `[[ replace "" $s $s ]]`, big + `[[ mustRegexReplaceAll "a" $s $s ]]`, big + `[[ wrapWith 1 $s $s ]]`,
		big + `[[ join $s (until 100000) ]]`, big + `[[ printf (repeat 100000 "%[1]s") $s ]]`, `[[ printf "%999999v" (until 100000) ]]`,
		`[[ uniq (until 400000) ]]`, strings.Repeat(`[[ if 1 ]]`, 1000) + strings.Repeat(`[[ end ]]`, 1000), strings.Repeat("x", maxSource),
	} {
		_, err := Render(t.Context(), folder{jobFile: text}.write(t), Options{})
		if err == nil || !strings.Contains(err.Error(), "limit") || !strings.Contains(err.Error(), jobFile) || len(err.Error()) > 1000 {
			t.Errorf("for %.100s: %.1000v", text, err)
		}
	}
	loop := `[for a in [` + strings.Repeat("1,", 200) + `]: `
	variables := `variable "v" { default = ` + strings.Repeat(loop, 5) + `1]]]]] }`
	wantError(t, folder{"variables.hcl": variables}.write(t), Options{}, "variables.hcl", "limit")
}

func FuzzRender(f *testing.F) {
	for _, c := range texts {
		f.Add(withDependencies["metadata.hcl"], declared, c[0])
	}
	dir := withDependencies.write(f)
	f.Fuzz(func(t *testing.T, metadata, variables, template string) {
		for name, text := range (folder{"metadata.hcl": metadata, "variables.hcl": variables, jobFile: template}) {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		first, err := Render(t.Context(), dir, Options{})
		if err != nil && strings.Contains(err.Error(), "bug in the provider") {
			t.Fatal(err)
		}
		if second, _ := Render(t.Context(), dir, Options{}); !maps.Equal(first, second) {
			t.Fatalf("it gave %q, and then %q", first, second)
		}
	})
}
