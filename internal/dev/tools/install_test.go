//go:build unix

package tools

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/signing"
)

const program = "#!/bin/sh\necho nomad\n"

// releaseSite serves one release in the layout of HashiCorp's site.
func releaseSite(t *testing.T, key *signing.Key, served string) string {
	t.Helper()
	archive := func(content string) []byte {
		var zipped bytes.Buffer
		writer := zip.NewWriter(&zipped)
		file, _ := writer.Create("nomad")
		_, _ = file.Write([]byte(content))
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}
		return zipped.Bytes()
	}
	name := fmt.Sprintf("nomad_%s_%s_%s.zip", Nomad.version, runtime.GOOS, runtime.GOARCH)
	sums := fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(archive(program)), name)
	signature, err := key.Sign(sums)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{name: archive(served), "SHA256SUMS": sums, "nomad_SHA256SUMS.sig": signature}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) != "index.json" {
			_, _ = w.Write(files[path.Base(r.URL.Path)])
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"name": "nomad", "version": %[1]q, "shasums": "SHA256SUMS", "shasums_signature": "nomad_SHA256SUMS.sig",
			"builds": [{"name": "nomad", "version": %[1]q, "os": %q, "arch": %q, "filename": %[4]q, "url": "http://%s/%[4]s"}]}`,
			Nomad.version, runtime.GOOS, runtime.GOARCH, name, r.Host)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestWithoutMicromamba_OnlyASignedReleaseIsInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	trusted, err := signing.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	stranger, err := signing.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		signer          *signing.Key
		served, refusal string
	}{
		"signed":          {trusted, program, ""},
		"another key":     {stranger, program, "signature"},
		"another archive": {trusted, program + "exit 1\n", "checksum"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			_, err := installer{dir, releaseSite(t, c.signer, c.served), trusted.Public}.ensure(t.Context(), Nomad)
			installed, _ := os.ReadFile(filepath.Join(dir, "nomad-"+Nomad.version, "nomad"))
			if c.refusal == "" && (err != nil || string(installed) != program) {
				t.Errorf("installed %q, error %v", installed, err)
			}
			if c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal) || installed != nil) {
				t.Errorf("want a refusal for the %s and no binary; got %q, error %v", c.refusal, installed, err)
			}
		})
	}
}

func TestVariableSelectsAnotherBinary(t *testing.T) {
	own := filepath.Join(t.TempDir(), "my-nomad")
	t.Setenv("NOMAD_BIN", own)
	if _, err := Nomad.Path(t.Context()); err == nil || !strings.Contains(err.Error(), "NOMAD_BIN") {
		t.Errorf("a missing binary must be an error that names the variable; got %v", err)
	}
	if err := os.WriteFile(own, []byte(program), 0o755); err != nil {
		t.Fatal(err)
	}
	if got, err := Nomad.Path(t.Context()); got != own {
		t.Errorf("got %q, error %v", got, err)
	}
}
