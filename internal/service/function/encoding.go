package function

import (
	"bytes"
	"encoding/json"
	"math/big"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/zclconf/go-cty/cty"
)

// encodeDynamic gives a known value together with its type, with objects and tuples for all collections, as jsondecode does.
// The encoders of cty and of the plugin library go over a type again at each level, which doubles the time of decode_jobspec.
func encodeDynamic(value cty.Value) []byte {
	var body, message bytes.Buffer
	e := encoder{values: msgpack.NewEncoder(&body)}
	e.encode(value)
	head := msgpack.NewEncoder(&message)
	_, _ = head.EncodeArrayLen(2), head.EncodeBytes(e.types.Bytes())
	return append(message.Bytes(), body.Bytes()...)
}

// An encoder writes to memory, which cannot fail.
type encoder struct {
	types  bytes.Buffer
	values *msgpack.Encoder
}

func (e *encoder) encode(value cty.Value) {
	switch typ := value.Type(); {
	case value.IsNull():
		e.types.WriteString(`"dynamic"`)
		_ = e.values.EncodeNil()
	case typ == cty.String:
		e.types.WriteString(`"string"`)
		_ = e.values.EncodeString(value.AsString())
	case typ == cty.Bool:
		e.types.WriteString(`"bool"`)
		_ = e.values.EncodeBool(value == cty.True)
	case typ == cty.Number:
		e.number(value.AsBigFloat())
	case typ.IsObjectType() || typ.IsMapType():
		e.object(value)
	default:
		e.tuple(value)
	}
}

func (e *encoder) number(number *big.Float) {
	e.types.WriteString(`"number"`)
	if whole, accuracy := number.Int64(); accuracy == big.Exact {
		_ = e.values.EncodeInt(whole)
	} else {
		_ = e.values.EncodeString(number.Text('f', -1))
	}
}

func (e *encoder) object(value cty.Value) {
	e.types.WriteString(`["object",{`)
	_ = e.values.EncodeMapLen(value.LengthInt())
	separator := ""
	for key, member := range value.Elements() {
		name, _ := json.Marshal(key.AsString())
		e.types.WriteString(separator)
		e.types.Write(name)
		e.types.WriteString(":")
		_ = e.values.EncodeString(key.AsString())
		e.encode(member)
		separator = ","
	}
	e.types.WriteString("}]")
}

func (e *encoder) tuple(value cty.Value) {
	e.types.WriteString(`["tuple",[`)
	_ = e.values.EncodeArrayLen(value.LengthInt())
	for i, element := range value.AsValueSlice() {
		if i > 0 {
			e.types.WriteString(",")
		}
		e.encode(element)
	}
	e.types.WriteString("]]")
}
