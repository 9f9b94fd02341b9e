package spec

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
)

// literal writes a known value as HCL on one line, so that it moves no line numbers.
func literal(value cty.Value) string {
	typ := value.Type()
	switch {
	case value.IsNull():
		return "null"
	case typ.Equals(cty.String):
		return quote(value.AsString())
	case typ.Equals(cty.Number):
		return value.AsBigFloat().Text('g', -1)
	case typ.Equals(cty.Bool):
		return strconv.FormatBool(value.True())
	}
	keyed := typ.IsObjectType() || typ.IsMapType()
	var items []string
	for key, element := range value.Elements() {
		if keyed {
			items = append(items, literal(key)+" = "+literal(element))
		} else {
			items = append(items, literal(element))
		}
	}
	if keyed {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// quote avoids the escapes $${ and %%{, which do not survive a longer run of $ or %.
func quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for i, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case (r == '$' || r == '%') && !plainFollows(text[i+1:]), r == '\uFEFF', unicode.IsControl(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}

func plainFollows(rest string) bool {
	return rest != "" && (rest[0] == ' ' || rest[0] < unicode.MaxASCII && unicode.IsLetter(rune(rest[0])))
}
