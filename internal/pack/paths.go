package pack

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks ends a circle of links.
const maxLinks = 255

// followLinks is filepath.EvalSymlinks for an absolute path, but asks mayVisit before it looks at any place on the way.
func followLinks(name string, mayVisit func(place string) bool) (string, error) {
	at, steps := splitPath("", name)
	for links := 0; len(steps) > 0; {
		next := filepath.Join(at, steps[0])
		steps = steps[1:]
		// The parents of a place that was visited exist.
		if len(next) <= len(at) {
			at = next
			continue
		}
		if !mayVisit(next) {
			return "", errOutside
		}
		info, err := os.Lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			at = next
			continue
		}
		links++
		if links > maxLinks {
			return "", errors.New("its links form a circle")
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		var stepsOfTarget []string
		at, stepsOfTarget = splitPath(at, target)
		steps = append(stepsOfTarget, steps...)
	}
	return at, nil
}

// splitPath gives the folder at which a path starts, which for a relative one is dir.
func splitPath(dir, name string) (start string, steps []string) {
	volume := filepath.VolumeName(name)
	rest := filepath.ToSlash(name[len(volume):])
	if volume != "" || strings.HasPrefix(rest, "/") {
		dir = volume + string(filepath.Separator)
	}
	return dir, strings.Split(rest, "/")
}
