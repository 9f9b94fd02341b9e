package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

const undetermined = "which files are read here depends on a value that only Nomad can compute, " +
	"such as uuidv4(), or on a local with an error; build the path from variables and constants"

// Nomad's parse endpoint refuses the file functions. So each call is run here,
// and the server gets a table of the results in its place.
type fileCalls struct {
	disk *disk
	// sites are in the order of the text.
	sites []*site
	// overLimit is kept apart from other faults, because try() must not swallow it.
	overLimit error
	// secret means that a computed path may hold a write-only variable in some form.
	secret bool
	// partial means that a loop or a try() may have skipped a call, for want of a value.
	partial bool
}

// A site is one place in the text that calls a file function, perhaps many times.
type site struct {
	call     *hclsyntax.FunctionCallExpr
	function string
	// conditional means that a loop or a try() decides whether the call is made.
	conditional bool
	// results are keyed by the arguments, joined by line breaks.
	results map[string]cty.Value
	// The rest describes the evaluation that is under way.
	reached, unknownArgument bool
	failure                  error
}

// isFileCall also knows a call by the unique name that newFileCalls gave it.
func isFileCall(call *hclsyntax.FunctionCallExpr) bool {
	name, _, _ := strings.Cut(call.Name, "#")
	return slices.Contains(fileFunctionNames, name)
}

func newFileCalls(calls []*hclsyntax.FunctionCallExpr, input Input) (*fileCalls, error) {
	files := &fileCalls{disk: newDisk(input.BaseDir), secret: len(input.SecretVars) > 0}
	for _, call := range calls {
		if !isFileCall(call) {
			continue
		}
		if !input.AllowFS {
			return nil, ErrorAt(call.NameRange, "%s() uses the file system; allow that with hcl2 { allow_fs = true }", call.Name)
		}
		files.sites = append(files.sites, &site{call: call, function: call.Name, results: map[string]cty.Value{}})
		call.Name = fmt.Sprintf("%s#%d", call.Name, len(files.sites))
	}
	return files, nil
}

func (f *fileCalls) markConditional(root hclsyntax.Node) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		_, loops := node.(*hclsyntax.ForExpr)
		if call, ok := node.(*hclsyntax.FunctionCallExpr); loops || ok && (call.Name == "try" || call.Name == "can") {
			for _, s := range f.within(node.Range()) {
				s.conditional = true
			}
		}
		return nil
	})
}

func (f *fileCalls) recorder(s *site) function.Function {
	return untyped(func(args []cty.Value) (cty.Value, error) {
		s.reached = true
		var texts []string
		for _, arg := range args {
			text, err := convert.Convert(arg, cty.String)
			if err != nil || text.IsNull() {
				s.failure = errors.New("each argument must be a string")
				return cty.DynamicVal, s.failure
			}
			if !text.IsKnown() {
				s.unknownArgument = true
				return cty.DynamicVal, nil
			}
			texts = append(texts, text.AsString())
		}
		result, err := f.disk.call(s.function, texts)
		if errors.Is(err, errLimit) {
			f.overLimit = ErrorAt(s.call.NameRange, "%v", err)
		}
		if err != nil {
			s.failure = err
			return cty.DynamicVal, err
		}
		s.results[strings.Join(texts, "\n")] = result
		return result, nil
	})
}

func (f *fileCalls) within(where hcl.Range) []*site {
	from := func(offset int) int {
		return sort.Search(len(f.sites), func(i int) bool { return f.sites[i].call.NameRange.Start.Byte >= offset })
	}
	return f.sites[from(where.Start.Byte):from(where.End.Byte)]
}

// fault judges one evaluation. A failure that try() caught is none: the table
// lacks that entry, and the look-up fails on the server in the same way.
func (f *fileCalls) fault(where hcl.Range, value cty.Value, diagnostics hcl.Diagnostics) error {
	if f.overLimit != nil {
		return f.overLimit
	}
	for _, s := range f.within(where) {
		for _, d := range diagnostics {
			extra, isOfCall := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d)
			if isOfCall && extra.CalledFunctionName() == s.call.Name && s.failure != nil {
				if f.secret && len(s.call.Variables()) > 0 {
					s.failure = errors.New("check that its path names a file; the path is not shown, " +
						"because the job has write-only variables")
				}
				return ErrorAt(s.call.NameRange, "%s() failed: %v", s.function, s.failure)
			}
		}
		if !diagnostics.HasErrors() && (s.unknownArgument || !s.reached && !value.IsWhollyKnown()) {
			return ErrorAt(s.call.NameRange, undetermined)
		}
		f.partial = f.partial || s.unknownArgument || s.conditional && !value.IsWhollyKnown()
		s.reached, s.unknownArgument, s.failure = false, false, nil
	}
	return nil
}

// inline turns file(ARGS) into (TABLE[format("%s", ARGS)]), within the same lines.
func (f *fileCalls) inline(text string) (string, error) {
	type edit struct {
		from, to int
		text     string
	}
	var edits []edit
	size := len(text)
	for _, s := range f.sites {
		key := `"%s"`
		if s.function == "fileset" {
			key = `"%s\n%s"`
		}
		opening := "(" + s.table() + "[format(" + key + ", "
		size += len(opening)
		if size > maxSize+maxFileBytes {
			return "", ErrorAt(s.call.NameRange, "with its files, the jobspec is larger than the limit of %d MB",
				(maxSize+maxFileBytes)>>20)
		}
		edits = append(edits,
			edit{s.call.NameRange.Start.Byte, s.call.NameRange.End.Byte, ""},
			edit{s.call.OpenParenRange.Start.Byte, s.call.OpenParenRange.End.Byte, opening},
			edit{s.call.CloseParenRange.Start.Byte, s.call.CloseParenRange.End.Byte, ")])"})
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.from - b.from })

	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.from])
		out.WriteString(e.text)
		done = e.to
	}
	out.WriteString(text[done:])
	return out.String(), nil
}

func (s *site) table() string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(s.results)) {
		result := literal(s.results[key])
		if s.function == "fileset" {
			result = "convert(" + result + ", set(string))"
		}
		entries = append(entries, quote(key)+" = "+result)
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// contents are those of the files that were read.
func (f *fileCalls) contents() (contents []cty.Value) {
	for _, s := range f.sites {
		if s.function == "file" || s.function == "filebase64" {
			contents = slices.AppendSeq(contents, maps.Values(s.results))
		}
	}
	return contents
}
