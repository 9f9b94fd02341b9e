package store

import (
	"encoding/json"
	"testing"
)

func TestListVersion(t *testing.T) {
	listVersion := func(fields string) ListVersion {
		var decoded versionFields
		if err := json.Unmarshal([]byte(`{"CreateIndex": 1, "ModifyIndex": 2, `+fields+`}`), &decoded); err != nil {
			t.Fatal(err)
		}
		return decoded.listVersion()
	}
	for _, c := range []struct {
		read, listed string
		proves       bool
	}{
		{`"Hash": "a"`, `"Hash": "a"`, true},
		{`"Hash": "a", "CreateTime": "2026-01-01T00:00:00Z"`, `"Hash": "a"`, true},
		{`"ModifyTime": 5`, `"ModifyTime": 5`, true},
		{`"Hash": "a"`, `"Hash": "a", "ModifyIndex": 3`, false},
		// Another cluster has reached the same indexes.
		{`"Hash": "a"`, `"Hash": "b"`, false},
		{`"ModifyTime": 5`, `"ModifyTime": 6`, false},
		{`"Name": "a"`, `"Name": "a"`, false},
		{`"Hash": "a", "Roles": [{"ID": "r"}]`, `"Hash": "a", "Roles": [{"ID": "r"}]`, false},
		{`"Hash": "a"`, `"Hash": "a", "NodeIdentityTTL": "24h0m0s"`, false},
	} {
		if read := listVersion(c.read); (read != "" && read == listVersion(c.listed)) != c.proves {
			t.Errorf("%s, listed as %s: want %t", c.read, c.listed, c.proves)
		}
	}
}
