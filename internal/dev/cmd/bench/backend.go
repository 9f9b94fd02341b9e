//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

// withRemoteState moves an empty state to the http backend. Terraform saves a remote state now and then, and a local one after each step.
func (r rig) withRemoteState(ctx context.Context, l *lab.Lab) (rig, error) {
	r.stateFile = filepath.Join(r.Dir, "remote.json")
	server := httptest.NewServer(stateServer(r.stateFile))
	l.Cleanup(server.Close)
	if err := r.Write("backend.tf", fmt.Sprintf("terraform {\n  backend \"http\" { address = %q }\n}\n", server.URL)); err != nil {
		return r, err
	}
	mirrored, err := r.Mirrored(filepath.Join(r.Dir, "mirror"))
	if err != nil {
		return r, err
	}
	initialising := *r.Workspace
	initialising.CLI = mirrored
	_, err = initialising.Run(ctx, "init")
	return r, err
}

func stateServer(file string) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
	routes.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		state, err := io.ReadAll(r.Body)
		if err == nil {
			err = os.WriteFile(file, state, 0o600)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	return routes
}
