package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// add puts the archives, by their file names, into the mirror. It keeps what is there, and replaces no archive.
func add(mirror string, archives map[string][]byte) error {
	var folders []string
	for _, registry := range tfcli.Registries {
		folders = append(folders, filepath.Join(mirror, registry, tfcli.Source))
	}
	for _, folder := range folders {
		if err := checkNothingChanges(folder, archives); err != nil {
			return err
		}
	}
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		for file, archive := range archives {
			if err := publish(filepath.Join(folder, file), archive); err != nil {
				return err
			}
		}
		if err := writeIndexes(folder); err != nil {
			return err
		}
	}
	return nil
}

func checkNothingChanges(folder string, archives map[string][]byte) error {
	for file, archive := range archives {
		switch published, err := os.ReadFile(filepath.Join(folder, file)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !bytes.Equal(published, archive):
			return fmt.Errorf("the mirror has another build as %s, whose checksum may be in lock files; nothing was changed. "+
				"Give this build a VERSION of its own", file)
		}
	}
	return nil
}

type listedArchive struct {
	URL    string   `json:"url"`
	Hashes []string `json:"hashes"`
}

// writeIndexes lists each archive in the folder as the network mirror protocol asks. A filesystem mirror ignores these files.
func writeIndexes(folder string) error {
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	byVersion := map[string]map[string]listedArchive{}
	for _, file := range files {
		rest, isOurs := strings.CutPrefix(file.Name(), name+"_")
		rest, isArchive := strings.CutSuffix(rest, ".zip")
		if !isOurs || !isArchive {
			continue
		}
		release, platform, _ := strings.Cut(rest, "_")
		if byVersion[release] == nil {
			byVersion[release] = map[string]listedArchive{}
		}
		byVersion[release][platform], err = listingOf(filepath.Join(folder, file.Name()))
		if err != nil {
			return err
		}
	}

	versions := map[string]struct{}{}
	for release, archives := range byVersion {
		versions[release] = struct{}{}
		if err := publishJSON(filepath.Join(folder, release+".json"), "archives", archives); err != nil {
			return err
		}
	}
	return publishJSON(filepath.Join(folder, "index.json"), "versions", versions)
}

func listingOf(archive string) (listedArchive, error) {
	content, readErr := os.ReadFile(archive)
	ofFiles, hashErr := dirhash.HashZip(archive, dirhash.Hash1)
	hashes := []string{ofFiles, fmt.Sprintf("zh:%x", sha256.Sum256(content))}
	return listedArchive{URL: filepath.Base(archive), Hashes: hashes}, errors.Join(readErr, hashErr)
}

func publishJSON[T any](file, key string, value T) error {
	text, err := json.MarshalIndent(map[string]T{key: value}, "", "  ")
	if err != nil {
		return err
	}
	return publish(file, text)
}

// publish never lets a reader of the mirror see half a file.
func publish(file string, content []byte) error {
	partial := filepath.Join(filepath.Dir(file), ".partial")
	if err := os.WriteFile(partial, content, 0o644); err != nil {
		return err
	}
	return os.Rename(partial, file)
}
