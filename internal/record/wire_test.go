package record

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record/packing"
)

func decoded(t *testing.T, data []byte) Wire {
	t.Helper()
	wire, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return wire
}

func TestWire_PacksOnlyTheLargeValuesAndOnlyForTheCLI(t *testing.T) {
	wire := decoded(t, nil)
	wire.Set(jobKey, []byte(`{"submitted":"1"}`))
	wire.Set(holderKey, []byte(`{"id":"a"}`))
	for name, c := range map[string]struct {
		data   []byte
		packed bool
	}{"CLI": {wire.ForCLI(), true}, "framework": {wire.ForFramework(), false}} {
		var values map[string][]byte
		if err := json.Unmarshal(c.data, &values); err != nil {
			t.Fatal(err)
		}
		if packing.Is(values[jobKey]) != c.packed || packing.Is(values[holderKey]) {
			t.Errorf("%s: got %q", name, values)
		}
		if got := decoded(t, c.data).ForFramework(); !bytes.Equal(got, wire.ForFramework()) {
			t.Errorf("%s: came back as %s", name, got)
		}
	}
}

func TestWire_NeverSavesThePackedFormOfAnOlderValue(t *testing.T) {
	const before, after = `{"submitted":"1"}`, `{"submitted":"2"}`
	plain := func(value string) []byte { return encodeKeys(map[string][]byte{jobKey: []byte(value)}) }
	set := func(value string) func(Wire) Wire {
		return func(w Wire) Wire { w.Set(jobKey, []byte(value)); return w }
	}
	for name, c := range map[string]struct {
		edit func(Wire) Wire
		want string
	}{
		"set":                      {set(after), after},
		"removed":                  {set(""), ""},
		"set in a clone":           {func(w Wire) Wire { set(after)(w.Clone()); return w }, before},
		"kept by the framework":    {func(w Wire) Wire { return w.Updated(plain(before)) }, before},
		"set by the framework":     {func(w Wire) Wire { return w.Updated(plain(after)) }, after},
		"removed by the framework": {func(w Wire) Wire { return w.Updated(nil) }, ""},
	} {
		opened := decoded(t, decoded(t, plain(before)).ForCLI())
		if got := decoded(t, c.edit(opened).ForCLI()).Get(jobKey); string(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecode_TakesTheStateOfAnSDKProviderForEmpty(t *testing.T) {
	if got := decoded(t, []byte(`{"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0":{"create":300000000000}}`)).ForCLI(); got != nil {
		t.Errorf("got %s", got)
	}
}

func TestDecode_RefusesWhatIsDamaged(t *testing.T) {
	whole := encodeKeys(map[string][]byte{holderKey: []byte(`{"id":"a"}`)})
	for name, data := range map[string][]byte{
		"cut short":            whole[:len(whole)-3],
		"a value of no bytes":  []byte(`{"job": "%%%"}`),
		"a value without JSON": encodeKeys(map[string][]byte{holderKey: []byte(`{"id":`)}),
	} {
		if _, err := Decode(data); err == nil {
			t.Errorf("%s: got no error", name)
		}
	}
}
