package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	// maxSource bounds the bytes of all templates and HCL files together, and maxEntries the names in their folders.
	maxSource  = 4 << 20
	maxEntries = 10_000
)

// files is all of the file system that a pack can see.
type files struct {
	// These are absolute, and have no links in them.
	packDir, baseDir string
	// approaches are the folders and links through which the user's paths lead to those two.
	approaches map[string]bool

	sourceBytes, entries int
}

func openFiles(packDir, baseDir string) (*files, error) {
	f := &files{approaches: map[string]bool{}}
	var err error
	f.packDir, err = f.approach(packDir)
	if err == nil {
		_, err = os.Lstat(filepath.Join(f.packDir, "metadata.hcl"))
	}
	if err != nil {
		return nil, fmt.Errorf("%q is no pack: it must be a local folder with a metadata.hcl; download or clone the pack first", packDir)
	}
	f.baseDir = f.packDir
	if baseDir != "" {
		f.baseDir, err = f.approach(baseDir)
	}
	if err != nil {
		return nil, fmt.Errorf("base_dir cannot be used: %w", err)
	}
	return f, nil
}

func (f *files) approach(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return followLinks(absolute, func(place string) bool {
		f.approaches[place] = true
		return true
	})
}

func (f *files) inPack(name string) string { return filepath.Join(f.packDir, name) }

// locate starts a relative path at base_dir, or else at the pack's folder: to allow more must not hide what was within reach.
func (f *files) locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	inBaseDir := filepath.Join(f.baseDir, name)
	if _, err := f.resolve(inBaseDir); errors.Is(err, fs.ErrNotExist) || !f.allows(inBaseDir) {
		return f.inPack(name)
	}
	return inBaseDir
}

func (f *files) allows(name string) bool {
	within := func(dir string) bool {
		relative, err := filepath.Rel(dir, name)
		return err == nil && filepath.IsLocal(relative)
	}
	return within(f.packDir) || within(f.baseDir)
}

// These name no path, since a template may have built that from a secret.
var (
	errOutside = ownError{errors.New("it is outside the pack's folder and base_dir, or its path or a link leads there; " +
		"move the file, or set base_dir to a folder that holds it")}
	errMissing = ownError{fmt.Errorf("%w; a relative path starts at base_dir, or else at the pack's folder", fs.ErrNotExist)}
)

// resolve follows all links. It looks at nothing outside, so it cannot tell whether something exists there.
func (f *files) resolve(name string) (string, error) {
	resolved, err := followLinks(name, func(place string) bool { return f.approaches[place] || f.allows(place) })
	switch {
	case err == nil && !f.allows(resolved):
		return "", errOutside
	case errors.Is(err, fs.ErrNotExist):
		return "", errMissing
	}
	return resolved, withoutPath(err)
}

func withoutPath(err error) error {
	if failed, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		return failed.Err
	}
	return err
}

func (f *files) read(name string, limit int) (string, error) {
	resolved, err := f.resolve(name)
	if err != nil {
		return "", err
	}
	return readRegular(resolved, limit)
}

// readRegular looks before it reads, which would never end on a device or a pipe.
func readRegular(name string, limit int) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", withoutPath(err)
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > int64(limit):
		return "", fmt.Errorf("it is larger than the limit of %d MB", limit>>20)
	}
	text, err := os.ReadFile(name)
	return string(text), withoutPath(err)
}

// source is a template or an HCL file, by its path within the pack.
func (f *files) source(name string) (string, error) {
	text, err := f.read(f.inPack(name), maxSource)
	f.sourceBytes += len(text)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	case f.sourceBytes > maxSource:
		return "", fmt.Errorf("with %s, the pack's templates and HCL files are larger than the limit of %d MB", name, maxSource>>20)
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil
}

type entry struct {
	name  string
	isDir bool
}

// list takes a path within the pack, and gives the entries in order.
func (f *files) list(name string) (entries []entry, err error) {
	resolved, err := f.resolve(f.inPack(name))
	var found []fs.DirEntry
	if err == nil {
		found, err = os.ReadDir(resolved)
	}
	f.entries += len(found)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s cannot be read: %w", name, withoutPath(err))
	case f.entries > maxEntries:
		return nil, fmt.Errorf("the pack's folders of templates have more than the limit of %d entries; check them for links", maxEntries)
	}
	for _, e := range found {
		isDir := !e.Type().IsRegular() && f.mayBeFolder(filepath.Join(resolved, e.Name()))
		entries = append(entries, entry{e.Name(), isDir})
	}
	return entries, nil
}

// mayBeFolder is true of a link that leads outside: it fails when it is listed, where jobs behind it would be missed in silence.
func (f *files) mayBeFolder(link string) bool {
	resolved, err := f.resolve(link)
	if err != nil {
		// A link that leads nowhere fails when it is read, if it is a template.
		return errors.Is(err, errOutside)
	}
	info, err := os.Stat(resolved)
	return err == nil && info.IsDir()
}
