package main

import (
	"bytes"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/manual"
)

var (
	//go:embed templates/index.md.tmpl
	indexTemplate []byte
	//go:embed templates/type.md.tmpl
	typeTemplate string
	//go:embed templates/function.md.tmpl
	functionTemplate string
)

// writeTemplates fills in what stands in square brackets, for each type. tfplugindocs fills in the rest.
func writeTemplates(dir string) error {
	for kind, pages := range manual.Pages {
		source := typeTemplate
		if kind == manual.Functions {
			source = functionTemplate
		}
		forType, err := template.New(kind).Delims("[[", "]]").Parse(source)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(dir, kind), 0o700); err != nil {
			return err
		}
		for name, page := range pages {
			var text bytes.Buffer
			err := forType.Execute(&text, struct {
				manual.Page
				Imports bool
			}{page, kind == manual.Resources})
			file := filepath.Join(dir, kind, strings.TrimPrefix(name, "nomad_")+".md.tmpl")
			if err := errors.Join(err, os.WriteFile(file, text.Bytes(), 0o600)); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(filepath.Join(dir, "index.md.tmpl"), indexTemplate, 0o600)
}
