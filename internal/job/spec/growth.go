package spec

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// growth estimates the results of those functions that can be far larger than their arguments.
var growth = map[string]func(args []cty.Value) (values, bytes float64){
	"setproduct": func(args []cty.Value) (float64, float64) {
		product := float64(len(args))
		for _, arg := range args {
			product *= lengthOf(arg)
		}
		return product, 0
	},
	"indent": func(args []cty.Value) (float64, float64) {
		spaces, _ := strconv.ParseFloat(textAt(args, 0), 64)
		return 0, max(spaces, 0) * float64(1+strings.Count(textAt(args, 1), "\n"))
	},
	"join": func(args []cty.Value) (_, bytes float64) {
		for _, arg := range args {
			bytes += float64(len(textAt(args, 0))) * lengthOf(arg)
		}
		return 0, bytes
	},
	"split": func(args []cty.Value) (float64, float64) {
		return float64(strings.Count(textAt(args, 1), textAt(args, 0))), 0
	},
	"replace": func(args []cty.Value) (float64, float64) {
		return 0, float64(strings.Count(textAt(args, 0), textAt(args, 1))) * float64(len(textAt(args, 2)))
	},
	"regex_replace": func(args []cty.Value) (_, bytes float64) {
		if pattern, err := regexp.Compile(textAt(args, 1)); err == nil {
			text, replacement := textAt(args, 0), textAt(args, 2)
			bytes = float64(len(pattern.FindAllStringIndex(text, maxValues)))*float64(len(replacement)) +
				float64(strings.Count(replacement, "$"))*float64(len(text))
		}
		return 0, bytes
	},
	"format": formatGrowth, "formatlist": formatGrowth,
}

var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)(\[)?`)

func formatGrowth(args []cty.Value) (_, bytes float64) {
	var longest, rows float64 = 0, 1
	for i := 1; i < len(args); i++ {
		longest, rows = max(longest, float64(len(textAt(args, i)))), max(rows, lengthOf(args[i]))
	}
	for _, verb := range formatVerb.FindAllStringSubmatch(textAt(args, 0), -1) {
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		bytes += width + precision
		if verb[3] != "" {
			// With an index, one argument can be repeated.
			bytes += longest
		}
	}
	return 0, rows * (bytes + longest + float64(len(textAt(args, 0))))
}

func lengthOf(value cty.Value) float64 {
	if !value.IsKnown() || value.IsNull() || !value.CanIterateElements() {
		return 0
	}
	return float64(value.LengthInt())
}

func textAt(args []cty.Value, i int) string {
	if i < len(args) {
		if text, err := convert.Convert(args[i], cty.String); err == nil && text.IsKnown() && !text.IsNull() {
			return text.AsString()
		}
	}
	return ""
}

// guard makes such a function pay before it runs.
func (b *budget) guard(name string, plain function.Function) function.Function {
	estimate := growth[name]
	// HCL converts each argument to its parameter's type, so the guard has to have the same ones.
	return function.New(&function.Spec{
		Params: plain.Params(), VarParam: plain.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !b.spend(estimate(args)) {
				return cty.DynamicVal, nil
			}
			return plain.Call(args)
		},
	})
}
