package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// serve speaks the registry protocol on loopback, and gives the CLI configuration that leads both registries' names there.
func serve(l *lab.Lab, r *release, signature []byte) string {
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	l.Cleanup(server.Close)
	answer := func(path, format string, args ...any) {
		routes.HandleFunc("GET /v1/providers/"+tfcli.Source+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, format, args...)
		})
	}

	archive := prefix + runtime.GOOS + "_" + runtime.GOARCH + ".zip"
	answer("/versions", `{"versions": [{"version": %q, "protocols": ["6.0"], "platforms": [{"os": %q, "arch": %q}]}]}`,
		version, runtime.GOOS, runtime.GOARCH)
	answer("/"+version+"/download/"+runtime.GOOS+"/"+runtime.GOARCH, `{
		"protocols": ["6.0"], "os": %q, "arch": %q, "filename": %q, "shasum": %q,
		"download_url": %q, "shasums_url": %q, "shasums_signature_url": %q,
		"signing_keys": {"gpg_public_keys": [{"key_id": %q, "ascii_armor": %q}]}}`,
		runtime.GOOS, runtime.GOARCH, archive, r.checksum(archive),
		server.URL+"/dist/"+archive, server.URL+"/dist/"+prefix+"SHA256SUMS", server.URL+"/signature", r.keyID, r.publicKey)
	routes.Handle("GET /dist/", http.StripPrefix("/dist", http.FileServer(http.Dir(r.dist))))
	routes.HandleFunc("GET /signature", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(signature) })

	config := ""
	for _, host := range tfcli.Registries {
		config += fmt.Sprintf("host %q {\n  services = { \"providers.v1\" = \"%s/v1/providers/\" }\n}\n", host, server.URL)
	}
	return config
}
