package spec

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// pureFunctions are those of Nomad's whose result depends on their arguments alone.
var pureFunctions = map[string]function.Function{
	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "convert": typeexpr.ConvertFunc,

	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,
	"signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc,
	"indent": stdlib.IndentFunc, "join": stdlib.JoinFunc, "split": stdlib.SplitFunc, "lower": stdlib.LowerFunc,
	"upper": stdlib.UpperFunc, "title": stdlib.TitleFunc, "replace": stdlib.ReplaceFunc,
	"regex_replace": stdlib.RegexReplaceFunc, "strlen": stdlib.StrlenFunc, "substr": stdlib.SubstrFunc,
	"strrev": stdlib.ReverseFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
	"trimsuffix": stdlib.TrimSuffixFunc, "trimspace": stdlib.TrimSpaceFunc,

	"chunklist": stdlib.ChunklistFunc, "coalesce": stdlib.CoalesceFunc, "coalescelist": stdlib.CoalesceListFunc,
	"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
	"distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc,
	"index": stdlib.IndexFunc, "keys": stdlib.KeysFunc, "values": stdlib.ValuesFunc, "length": stdlib.LengthFunc,
	"lookup": stdlib.LookupFunc, "merge": stdlib.MergeFunc, "range": stdlib.RangeFunc, "slice": stdlib.SliceFunc,
	"sort": stdlib.SortFunc, "zipmap": stdlib.ZipmapFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setproduct": stdlib.SetProductFunc, "setunion": stdlib.SetUnionFunc,

	"base64decode": encoding.Base64DecodeFunc, "base64encode": encoding.Base64EncodeFunc,
	"urlencode": encoding.URLEncodeFunc, "csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc,
	"jsonencode": stdlib.JSONEncodeFunc, "yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc,

	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,

	"cidrhost": cidr.HostFunc, "cidrnetmask": cidr.NetmaskFunc, "cidrsubnet": cidr.SubnetFunc, "cidrsubnets": cidr.SubnetsFunc,

	"md5": crypto.Md5Func, "sha1": crypto.Sha1Func, "sha256": crypto.Sha256Func, "sha512": crypto.Sha512Func,
	"rsadecrypt": crypto.RsaDecryptFunc, "uuidv5": uuid.V5Func,

	"reverse": reverse,
}

// reverse takes strings in older releases of Nomad and lists in newer ones.
var reverse = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.DynamicPseudoType}},
	Type:   function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if args[0].Type().IsPrimitiveType() {
			return stdlib.Reverse(args[0])
		}
		return stdlib.ReverseList(args[0])
	},
})

// untyped makes a function that is called with whatever it is given, unknown values too.
func untyped(call func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowUnknown: true, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	})
}

// onlyNomadKnows stands for uuidv4, bcrypt and any function newer than this list.
var onlyNomadKnows = untyped(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })

func isPure(name string) bool {
	_, pure := pureFunctions[name]
	return pure
}

func isVolatile(call *hclsyntax.FunctionCallExpr) bool {
	return !isPure(call.Name) && !isFileCall(call)
}

func anyVolatile(calls []*hclsyntax.FunctionCallExpr) bool {
	return slices.ContainsFunc(calls, isVolatile)
}

func functionsFor(calls []*hclsyntax.FunctionCallExpr, files *fileCalls, spent *budget) map[string]function.Function {
	functions := maps.Clone(pureFunctions)
	for name := range growth {
		functions[name] = spent.guard(name, functions[name])
	}
	for _, call := range calls {
		if isVolatile(call) {
			functions[call.Name] = onlyNomadKnows
		}
	}
	for _, site := range files.sites {
		functions[site.call.Name] = files.recorder(site)
	}
	return functions
}

// findCalls lists the function calls of the job and the locals, in the order of the text.
func findCalls(body hcl.Body, text string) ([]*hclsyntax.FunctionCallExpr, error) {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		return callsInJSON(text)
	}
	var calls []*hclsyntax.FunctionCallExpr
	for _, block := range native.Blocks {
		if block.Type == "job" || block.Type == "locals" {
			calls = append(calls, callsIn(block)...)
		}
	}
	slices.SortFunc(calls, func(a, b *hclsyntax.FunctionCallExpr) int { return a.NameRange.Start.Byte - b.NameRange.Start.Byte })
	return calls, nil
}

func callsIn(root hclsyntax.Node) []*hclsyntax.FunctionCallExpr {
	var calls []*hclsyntax.FunctionCallExpr
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			calls = append(calls, call)
		}
		return nil
	})
	return calls
}

// callsInJSON looks into each string, which in HCL's JSON syntax is a template.
func callsInJSON(text string) ([]*hclsyntax.FunctionCallExpr, error) {
	var calls []*hclsyntax.FunctionCallExpr
	decoder := json.NewDecoder(strings.NewReader(text))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		source, ok := token.(string)
		if !ok {
			continue
		}
		tokens, _ := hclsyntax.LexTemplate([]byte(source), "", hcl.InitialPos)
		if err := checkTokens(tokens); err != nil {
			return nil, err
		}
		if template, diagnostics := hclsyntax.ParseTemplate([]byte(source), "", hcl.InitialPos); !diagnostics.HasErrors() {
			calls = append(calls, callsIn(template)...)
		}
	}
	if slices.ContainsFunc(calls, isFileCall) {
		return nil, errors.New("file functions do not work in HCL's JSON syntax; write the jobspec in the native syntax, " +
			"or pass the contents in hcl2.vars")
	}
	return calls, nil
}
