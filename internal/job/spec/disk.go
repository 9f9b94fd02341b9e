package spec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var (
	fileFunctionNames = []string{"abspath", "basename", "dirname", "file", "filebase64", "fileexists", "fileset", "pathexpand"}

	errLimit = errors.New("over the limit")
)

// disk runs the file functions of one jobspec, within the limits.
type disk struct {
	baseDir string
	results map[string]cty.Value
	calls   int
	bytes   int64
	lookups lookupCounter
}

func newDisk(baseDir string) *disk {
	if baseDir == "" {
		baseDir = "."
	}
	return &disk{baseDir: baseDir, results: map[string]cty.Value{}}
}

func (d *disk) call(name string, args []string) (cty.Value, error) {
	key := name + "\n" + strings.Join(args, "\n")
	if result, ok := d.results[key]; ok {
		return result, nil
	}
	d.calls++
	if d.calls > maxFileCalls {
		return cty.NilVal, fmt.Errorf("%w of %d different calls of file functions", errLimit, maxFileCalls)
	}
	values := make([]cty.Value, len(args))
	for i, arg := range args {
		values[i] = cty.StringVal(arg)
	}
	if len(args) == 1 && (name == "file" || name == "filebase64") {
		if err := d.admit(values[0]); err != nil {
			return cty.NilVal, err
		}
	}
	if len(args) == 2 && name == "fileset" {
		if err := d.admitGlob(filepath.Join(d.resolve(args[0]), args[1])); err != nil {
			return cty.NilVal, err
		}
	}
	if len(args) == 1 && name == "abspath" {
		values[0] = cty.StringVal(d.resolve(args[0]))
	}
	result, err := d.function(name).Call(values)
	if err == nil {
		d.results[key] = result
	}
	return result, err
}

func onlySplitsPath(name string) bool { return name == "basename" || name == "dirname" }

func withoutDisk(name string) function.Function {
	if onlySplitsPath(name) {
		return newDisk("").function(name)
	}
	return onlyNomadKnows
}

func (d *disk) function(name string) function.Function {
	switch name {
	case "abspath":
		return filesystem.AbsPathFunc
	case "basename":
		return filesystem.BasenameFunc
	case "dirname":
		return filesystem.DirnameFunc
	case "pathexpand":
		return filesystem.PathExpandFunc
	case "fileexists":
		return filesystem.MakeFileExistsFunc(d.baseDir)
	case "fileset":
		return filesystem.MakeFileSetFunc(d.baseDir)
	default:
		return filesystem.MakeFileFunc(d.baseDir, name == "filebase64")
	}
}

func (d *disk) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.baseDir, path)
}

// admit looks before the read, which would never end on a device or a pipe.
func (d *disk) admit(path cty.Value) error {
	expanded, err := filesystem.Pathexpand(path)
	if err != nil {
		return err
	}
	resolved := d.resolve(expanded.AsString())
	info, err := os.Stat(resolved)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("there is no file %s; paths are relative to hcl2.base_dir, by default the working directory", resolved)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", resolved)
	}
	d.bytes += info.Size()
	if d.bytes > maxFileBytes {
		return fmt.Errorf("%w of %d MB for the files of one job; fetch large files with an artifact block", errLimit, maxFileBytes>>20)
	}
	return nil
}

// admitGlob makes the walk once with a limit, which fileset() lacks. It follows symbolic links, also in a circle.
func (d *disk) admitGlob(pattern string) error {
	// fileset() reports a bad pattern.
	_, _ = doublestar.GlobOS(&d.lookups, pattern)
	if d.lookups > maxLookups {
		return fmt.Errorf("%w of %d files and folders for fileset() to look at; narrow the pattern, "+
			"or remove symbolic links that lead in a circle", errLimit, maxLookups)
	}
	return nil
}

// A lookupCounter is the file system, until it has been asked too often. A deep path counts more, as it takes longer.
type lookupCounter int

func counted[T any](c *lookupCounter, name string, lookup func(string) (T, error)) (none T, err error) {
	*c += lookupCounter(1 + strings.Count(name, string(os.PathSeparator))/16)
	if *c > maxLookups {
		return none, errLimit
	}
	return lookup(name)
}

func (c *lookupCounter) Lstat(name string) (os.FileInfo, error) { return counted(c, name, os.Lstat) }
func (c *lookupCounter) Stat(name string) (os.FileInfo, error)  { return counted(c, name, os.Stat) }
func (c *lookupCounter) Open(name string) (*os.File, error)     { return counted(c, name, os.Open) }
func (*lookupCounter) PathSeparator() rune                      { return os.PathSeparator }
