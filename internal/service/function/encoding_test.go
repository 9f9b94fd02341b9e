package function

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

func TestEncodeDynamic_IsWhatTheCLIDecodes(t *testing.T) {
	null, text := cty.NullVal(cty.DynamicPseudoType), cty.StringVal("Zoë \"\x01")
	same := cty.TupleVal([]cty.Value{
		text, null, cty.True, cty.False, cty.EmptyObjectVal, cty.EmptyTupleVal, cty.NumberIntVal(-1 << 62),
		cty.MustParseNumberVal("0.1"), cty.MustParseNumberVal("123456789012345678901234567890"),
	})
	given := cty.ObjectVal(map[string]cty.Value{
		text.AsString(): same, "list": cty.ListVal([]cty.Value{text}), "map": cty.MapVal(map[string]cty.Value{"k": cty.NullVal(cty.String)}),
	})
	want := cty.ObjectVal(map[string]cty.Value{
		text.AsString(): same, "list": cty.TupleVal([]cty.Value{text}), "map": cty.ObjectVal(map[string]cty.Value{"k": null}),
	})
	if got, err := msgpack.Unmarshal(encodeDynamic(given), cty.DynamicPseudoType); err != nil || !got.RawEquals(want) {
		t.Errorf("got %#v and %v, want %#v", got, err, want)
	}
}
