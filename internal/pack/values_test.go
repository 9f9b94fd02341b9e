package pack

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

// withVariable is a pack whose one job prints the template. A semicolon in the declaration stands for a line break.
func withVariable(declaration, template string) folder {
	return folder{"variables.hcl": strings.ReplaceAll(`variable "v" {;`+declaration+`;}`, ";", "\n"), jobFile: "<" + template + ">"}
}

func TestRender_ValuesArriveAsTheyAreWritten(t *testing.T) {
	const asJSON = `[[ var "v" . | toJson ]]`
	const check = `type = object({ path = string, timeout = string })`
	for _, c := range []struct{ declaration, value, template, want string }{
		{check, `{ path = "/ok" }`, `[[ var "v.path" . ]] [[ var "v.timeout" . | default "2s" ]]`, "/ok 2s"},
		{check, `{ path = "/", timeout = 1, more = true }`, asJSON, `{"more":true,"path":"/","timeout":1}`},
		{`type = map(any)`, `{ debug = false, level = "low" }`, `[[ if var "v.debug" . ]]on[[ else ]]off[[ end ]]`, "off"},
		{`type = map(string)`, `{ debug = false, all = [1] }`, asJSON, `{"all":[1],"debug":false}`},
		{`type = list(string)`, `[1, "a", null]`, asJSON, `[1,"a",null]`},
		{`type = set(string)`, `["b", "a", "b"]`, asJSON, `["b","a","b"]`},
		{`type = string`, `0`, asJSON, `0`},
		{`type = number`, `"08"`, asJSON, `"08"`},
		{`type = list(object({ a = string, b = optional(string, "d") }))`, `[{ a = "x" }]`, asJSON, `[{"a":"x"}]`},
		{`type = object({ a = any, b = optional(string, "d") })`, `{ a = 1, c = 2 }`, asJSON, `{"a":1,"b":"d","c":2}`},
		{`type = map(object({ b = optional(number, 1) }))`, `{ k = {}, l = { b = "x" } }`, asJSON, `{"k":{"b":1},"l":{"b":"x"}}`},
		{`type = list(string);default = {}`, `{}`, asJSON, `{}`},
		{`default = "a"`, `[1]`, asJSON, `[1]`},
	} {
		files := withVariable(c.declaration, c.template)
		files["v.hcl"] = "v = " + c.value
		dir := files.write(t)
		for _, options := range []Options{{VarFiles: []string{filepath.Join(dir, "v.hcl")}}, {Variables: given(t, files["v.hcl"])}} {
			wantJobs(t, dir, options, map[string]string{"job": "<" + c.want + ">"})
		}
	}
}

func TestRender_RefusesAValueOfAnotherKind(t *testing.T) {
	for typ, values := range map[string][]string{
		"string": {`["marker"]`, `{}`}, "number": {`"marker"`, `true`}, "bool": {`1`},
		"list(string)": {`"marker"`, `{ a = "marker" }`}, "map(string)": {`["marker"]`, `1`},
	} {
		dir := withVariable("type = "+typ, "").write(t)
		for _, value := range values {
			wantError(t, dir, Options{Variables: given(t, "v = "+value)}, `"v" does not fit its type, `+typ)
		}
	}
}

func TestRender_NullIsNoValueOnlyInAVarFile(t *testing.T) {
	files := withVariable("type = number;default = 80", `[[ var "v" . ]]`)
	files["v.hcl"], files["v.json"] = "v = null", `{"v": null}`
	dir := files.write(t)
	for _, name := range []string{"v.hcl", "v.json"} {
		wantJobs(t, dir, Options{VarFiles: []string{filepath.Join(dir, name)}}, map[string]string{"job": "<>"})
	}
	wantJobs(t, dir, Options{Variables: given(t, "v = null")}, map[string]string{"job": "<80>"})
}

func validated(typ, condition string) folder {
	return withVariable("type = "+typ+";validation {;condition = "+condition+`;error_message = "Not so.";}`, "ok")
}

func TestRender_Validations(t *testing.T) {
	for _, c := range []struct{ typ, condition, valid, invalid string }{
		{"string", `can(regex("^a+$", var.v))`, `"aa"`, `"marker"`},
		{"string", `length(regexall("a", regexreplace(var.v, "b", "a"))) == 2`, `"ab"`, `"marker"`},
		{"list(string)", `length(setsubtract(var.v, ["a", "b"])) == 0`, `["a"]`, `["marker"]`},
		{"map(string)", `and(hasindex(var.v, "a"), length(var.v) == 1)`, `{ a = 1 }`, `{ b = "marker" }`},
		{"number", `or(int(var.v) == var.v, not(true))`, `2`, `2.5`},
		{"map(string)", `var.v.debug == false`, `{ debug = false, b = "x" }`, `{ debug = true }`},
	} {
		dir := validated(c.typ, c.condition).write(t)
		wantJobs(t, dir, Options{Variables: given(t, "v = "+c.valid)}, map[string]string{"job": "<ok>"})
		wantError(t, dir, Options{Variables: given(t, "v = "+c.invalid)}, `refuses the value of the variable "v"`)
	}
	wantError(t, validated("string", `regex("^b", var.v) != ""`).write(t), Options{Variables: given(t, `v = "marker"`)},
		"refuses the value", "regex()")
}

func TestRender_MistakesOfThePackAreNamedAsItsOwn(t *testing.T) {
	options := Options{Variables: given(t, `v = "a marker, newer and typo"`)}
	for want, files := range map[string]folder{
		`line 4, column 13 of variables.hcl: there is no function named "newer"`: validated("string", `newer(var.v)`),
		`no function named "newest"`:            validated("string", `can([for c in [var.v] : newest(c)])`),
		`attribute named "typo"`:                validated("string", `var.typo == ""`),
		`invalid regexp pattern`:                validated("string", `can(regex("[", var.v))`),
		`upper() cannot be called here`:         withVariable(`default = upper("a")`, ""),
		`"strng" is not a valid type`:           withVariable(`type = strng`, ""),
		`metadata.hcl: lower() cannot be calle`: {"metadata.hcl": `pack { name = lower("a") }`},
		`line 1: undefined variable "$typo"`:    withVariable("", "[[ $typo ]]"),
	} {
		wantError(t, files.write(t), options, "the pack itself has a mistake", want)
	}
	// A value may be a part of a name, or of the provider's advice.
	for template, want := range map[string]string{
		`[[ newer ]]`: `"newer" is not a defined function`, `[[ template "typo" ]]`: `template "typo" not defined`,
		`[[ fileContents "none" ]]`: "error calling fileContents: file does not exist",
	} {
		options.Env = map[string]string{"A": "file"}
		wantError(t, withVariable("", template).write(t), options, want)
	}
}

func TestRender_VarFileThatServesOtherPacks(t *testing.T) {
	dir := folder{jobFile: `[[ var "text" . ]]`, "v.hcl": "text = \"t\"\nother = 1\nelse.name = 2", "bad.hcl": "count = []"}.write(t)
	options := Options{VarFiles: []string{filepath.Join(dir, "v.hcl")}}
	wantError(t, dir, options, `does not declare the variable "else.name"`, "ignore_unknown_variables = true")
	options.IgnoreUnknownVariables = true
	wantJobs(t, dir, options, map[string]string{"job": "t"})
	options.Variables = given(t, "txet = 1")
	wantError(t, dir, options, `does not declare the variable "txet"`)
	wantError(t, dir, Options{VarFiles: []string{filepath.Join(dir, "bad.hcl")}, IgnoreUnknownVariables: true}, "does not fit")
}

func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestRender_VarFilesAsPeopleSaveThem(t *testing.T) {
	const inJSON, inHCL = `{"text": "%s"}`, "# about\ntext = \"%s\"\n"
	render := func(name, text string) (string, Options) {
		dir := folder{jobFile: `[[ var "text" . ]]`, name: text}.write(t)
		return dir, Options{VarFiles: []string{filepath.Join(dir, name)}}
	}
	for name, form := range map[string]string{"v.json": inJSON, "v.JSON": inJSON, "v.hcl": inHCL} {
		clean := fmt.Sprintf(form, "Zoë")
		for _, text := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", "\r\n")} {
			dir, options := render(name, text)
			wantJobs(t, dir, options, map[string]string{"job": "Zoë"})
		}
		for _, text := range []string{fmt.Sprintf(form, "Zo\xeb"), inUTF16("\uFEFF" + clean), inUTF16(fmt.Sprintf(form, "plain"))} {
			dir, options := render(name, text)
			wantError(t, dir, options, name+" is not UTF-8", "UTF-16 or Windows-1252")
		}
	}
}
