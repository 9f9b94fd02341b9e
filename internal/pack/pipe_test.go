//go:build unix

package pack

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestRender_DoesNotWaitForAPipe(t *testing.T) {
	dir := folder{jobFile: `[[ fileContents "pipe" ]]`}.write(t)
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantError(t, dir, Options{}, "not a regular file")
}
