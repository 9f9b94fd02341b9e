package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAdd_KeepsEarlierVersionsAndReplacesNoBuild(t *testing.T) {
	mirror := t.TempDir()
	adding := func(release, source string) error {
		archive, err := zipOf(source)
		if err != nil {
			t.Fatal(err)
		}
		return add(mirror, map[string][]byte{name + "_" + release + "_linux_amd64.zip": archive})
	}
	read := func(file string) string {
		text, _ := os.ReadFile(filepath.Join(mirror, "registry.opentofu.org", "terraformprovidernomad", "nomad", file))
		return strings.Join(strings.Fields(string(text)), "")
	}
	for _, build := range [][2]string{{"1.0.0", "main.go"}, {"1.0.0", "main.go"}, {"1.1.0", "folder.go"}} {
		if err := adding(build[0], build[1]); err != nil {
			t.Fatal(err)
		}
	}
	if got := read("index.json"); got != `{"versions":{"1.0.0":{},"1.1.0":{}}}` {
		t.Errorf("the index is %s", got)
	}
	before := read("1.0.0.json")
	if err := adding("1.0.0", "folder.go"); err == nil || !strings.Contains(err.Error(), "a VERSION of its own") {
		t.Errorf("another build of a version gave %v", err)
	}
	if after := read("1.0.0.json"); after != before || !strings.Contains(after, `"h1:`) {
		t.Errorf("the listing went from %s to %s", before, after)
	}
}
