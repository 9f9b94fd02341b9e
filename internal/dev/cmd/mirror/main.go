// Mirror adds a version of the provider to a folder that serves as a filesystem mirror, and as a network mirror.
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const name = "terraform-provider-nomad"

var (
	dir       = flag.String("dir", "", "the mirror's folder")
	release   = flag.String("version", "", "the version to add")
	platforms = flag.String("platforms", "", "each OS_ARCH to build, with spaces between them")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if parsed, err := version.NewSemver(*release); err != nil || parsed.String() != *release {
		return fmt.Errorf("VERSION is %q; give one such as 1.2.3", *release)
	}
	if *dir == "" || strings.TrimSpace(*platforms) == "" {
		return errors.New("MIRROR and PLATFORMS must not be empty")
	}
	scratch, err := os.MkdirTemp("", "mirror-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	// Nothing is written before every platform has been built, and found to agree with the mirror.
	archives := map[string][]byte{}
	for platform := range strings.FieldsSeq(*platforms) {
		fmt.Println("Building for", platform)
		archive, err := build(ctx, scratch, platform)
		if err != nil {
			return err
		}
		archives[fmt.Sprintf("%s_%s_%s.zip", name, *release, platform)] = archive
	}
	if err := add(*dir, archives); err != nil {
		return err
	}
	fmt.Printf("Version %s is in %s\n", *release, *dir)
	return nil
}

// build gives the same archive for the same source and the same release of Go, on any machine.
func build(ctx context.Context, scratch, platform string) ([]byte, error) {
	root, err := tools.Root()
	if err != nil {
		return nil, err
	}
	system, architecture, _ := strings.Cut(platform, "_")
	binary := filepath.Join(scratch, name+"_v"+*release)
	if system == "windows" {
		binary += ".exe"
	}
	command := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version="+*release,
		"-o", binary, ".")
	command.Dir, command.Env = root, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	if _, err := tools.Run(command); err != nil || architecture == "" {
		return nil, errors.Join(fmt.Errorf("%q cannot be built; PLATFORMS takes names such as linux_amd64", platform), err)
	}
	return zipOf(filepath.Join(root, "LICENSE"), binary)
}

func zipOf(files ...string) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		header := &zip.FileHeader{Name: filepath.Base(file), Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o755)
		entry, err := writer.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}
