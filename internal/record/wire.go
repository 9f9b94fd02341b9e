package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record/packing"
)

// packedKeys are those with large values.
var packedKeys = []string{jobKey, memoKey}

// sdkKeys are those in which terraform-plugin-sdk keeps a schema's version, time-outs, and values that a plan has rewritten.
var sdkKeys = []string{"schema_version", "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0", "_new_extra_shim"}

// A Wire is private state between the CLI and the plugin framework. The CLI keeps the large values packed.
// The framework takes only JSON, so it gets them plain: inside it, packed bytes would be in base64 a third time.
type Wire struct {
	plain map[string][]byte
	// packed has the values that are still as they came, which spares packing them again.
	packed map[string][]byte
}

// Decode takes either form. It drops the keys of the official provider's SDK, whose values are not bytes.
func Decode(data []byte) (Wire, error) {
	wire := Wire{plain: map[string][]byte{}, packed: map[string][]byte{}}
	if len(data) == 0 {
		return wire, nil
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return wire, unreadable(err)
	}
	for key, encoded := range values {
		if slices.Contains(sdkKeys, key) {
			continue
		}
		var value []byte
		if err := json.Unmarshal(encoded, &value); err != nil {
			return wire, unreadable(err)
		}
		plain, err := packing.Unpack(value)
		switch {
		case err != nil:
			return wire, unreadable(err)
		case packing.Is(value):
			wire.packed[key] = value
		case !json.Valid(plain):
			return wire, unreadable(fmt.Errorf("its key %q holds no JSON", key))
		}
		wire.plain[key] = plain
	}
	return wire, nil
}

// Get implements Keys.
func (w Wire) Get(key string) []byte { return w.plain[key] }

// Set implements Keys.
func (w Wire) Set(key string, value []byte) {
	if bytes.Equal(value, w.plain[key]) {
		return
	}
	delete(w.packed, key)
	if len(value) == 0 {
		delete(w.plain, key)
	} else {
		w.plain[key] = value
	}
}

// Clone can be edited without a change to the original.
func (w Wire) Clone() Wire { return Wire{maps.Clone(w.plain), maps.Clone(w.packed)} }

// Updated has the keys that the framework has answered with.
func (w Wire) Updated(answer []byte) Wire {
	updated, _ := Decode(answer) // Nothing in it is packed.
	for key, packed := range w.packed {
		if bytes.Equal(updated.plain[key], w.plain[key]) {
			updated.packed[key] = packed
		}
	}
	return updated
}

// ForFramework is the plain form.
func (w Wire) ForFramework() []byte { return encodeKeys(w.plain) }

// ForCLI is the form that the state keeps.
func (w Wire) ForCLI() []byte {
	values := maps.Clone(w.plain)
	for _, key := range packedKeys {
		if w.packed[key] != nil {
			values[key] = w.packed[key]
		} else if values[key] != nil {
			values[key] = packing.Pack(values[key])
		}
	}
	return encodeKeys(values)
}

func encodeKeys(values map[string][]byte) []byte {
	if len(values) == 0 {
		return nil
	}
	data, _ := json.Marshal(values) // Bytes always encode.
	return data
}
