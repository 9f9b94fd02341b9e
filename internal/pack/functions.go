package pack

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

const passItIn = "work the value out in Terraform, and pass it in a variable of the pack"

// unsteady are sprig's functions whose result would differ between a plan and its apply, by what they depend on.
var unsteady = map[string]string{
	"randomness": "randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd encryptAES",
	"key generation": "genPrivateKey derivePassword genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert " +
		"genSignedCertWithKey",
	"DNS": "getHostByName",
}

func refusal(needs, cure string) func(...any) (string, error) {
	return func(...any) (string, error) {
		return "", ownError{fmt.Errorf("it needs %s, and a pack has to give the same text at plan and at apply; %s", needs, cure)}
	}
}

// asksCluster stands for each function whose name begins with "nomad".
var asksCluster = refusal("a cluster", "read the value with a data source, and pass it in a variable of the pack")

// functions are all that a template can call, but tpl. Those of text/template that build text are here so that they pay too.
func (r *renderer) functions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for needs, names := range unsteady {
		for name := range strings.FieldsSeq(names) {
			functions[name] = refusal(needs, passItIn)
		}
	}
	for _, name := range []string{"merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"} {
		functions[name] = mergingCopies(functions[name], functions["deepCopy"])
	}
	maps.Copy(functions, r.clock.functions(functions))
	maps.Copy(functions, spewFunctions(r.budget))
	maps.Copy(functions, template.FuncMap{
		"keys": keys, "values": values, "toStringList": toStringList,
		"env":       func(name string) string { return r.env[name] },
		"expandenv": r.expandEnv,

		"fileContents": func(name string) (string, error) { return r.files.read(r.files.locate(name), maxText) },
		"packPath":     r.packPath,
		"fileRelative": func(name string, c packContext) (string, error) {
			dir, err := r.packPath(c)
			if err != nil {
				return "", err
			}
			return r.files.read(dir+string(os.PathSeparator)+name, maxText)
		},

		"print": fmt.Sprint, "println": fmt.Sprintln, "printf": fmt.Sprintf,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		"eq": equal, "ne": func(a, b any) (bool, error) {
			same, err := equal(a, b)
			return !same, err
		},
	})
	for name, function := range functions {
		functions[name] = r.budget.metered(name, function)
	}
	// These would pay for the whole context at each call.
	maps.Copy(functions, contextFunctions())
	functions["deps_tree"] = r.budget.metered("deps_tree", dependencyPaths)
	return functions
}

func (r *renderer) expandEnv(text string) (string, error) {
	added := 0
	expanded := os.Expand(text, func(name string) string {
		added += len(r.env[name])
		if added > maxText {
			return ""
		}
		return r.env[name]
	})
	if added > maxText {
		return "", errTooLarge
	}
	return expanded, nil
}

func (r *renderer) packPath(contexts ...packContext) (string, error) {
	if len(contexts) == 0 {
		return r.files.packDir, nil
	}
	dir, _ := lookUp(contexts[0].own("meta"), "pack.path").(string)
	if dir == "" {
		return "", errNoContext
	}
	return dir, nil
}

// keys and values are sorted by key, where sprig's have no order.
func keys(dicts ...dict) []string {
	all := []string{}
	for _, entries := range dicts {
		all = append(all, sortedKeys(entries)...)
	}
	slices.Sort(all)
	return all
}

func values(entries dict) []any {
	all := []any{}
	for _, key := range sortedKeys(entries) {
		all = append(all, entries[key])
	}
	return all
}

func toStringList(list any) string {
	var quoted []string
	switch list := list.(type) {
	case []any:
		for _, element := range list {
			quoted = append(quoted, fmt.Sprintf("%q", element))
		}
	case []string:
		for _, element := range list {
			quoted = append(quoted, fmt.Sprintf("%q", element))
		}
	default:
		quoted = []string{fmt.Sprintf("%q", list)}
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// mergingCopies keeps a merge from putting a map into itself, and then following that for ever.
func mergingCopies(merge, deepCopy any) func(dict, ...dict) (any, error) {
	return func(into dict, sources ...dict) (any, error) {
		copyOf, _ := deepCopy.(func(any) any)
		for i, source := range sources {
			sources[i], _ = copyOf(source).(dict)
		}
		if merge, canFail := merge.(func(dict, ...dict) (any, error)); canFail {
			return merge(into, sources...)
		}
		merge, _ := merge.(func(dict, ...dict) any)
		return merge(into, sources...), nil
	}
}

// comparison reaches text/template's eq, which is not exported.
var comparison = template.Must(template.New("").Parse(`{{eq .A .B}}`))

// equal is that eq with an error that quotes no value.
func equal(a any, others ...any) (bool, error) {
	if len(others) == 0 {
		return false, errors.New("it needs two values")
	}
	for _, b := range others {
		var verdict strings.Builder
		if comparison.Execute(&verdict, struct{ A, B any }{a, b}) != nil {
			return false, fmt.Errorf("%T and %T cannot be compared", a, b)
		}
		if verdict.String() == "true" {
			return true, nil
		}
	}
	return false, nil
}
